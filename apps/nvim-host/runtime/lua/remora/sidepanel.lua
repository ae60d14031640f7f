-- Users require this module by name: see :help remora-lua.
require("remora.wiring")

local M = {}

function M.run_turn()
  require("remora.actions.turn").trigger()
end

function M.show_raw_state()
  require("remora.actions.inspect").raw_state()
end

return setmetatable(M, { __index = require("remora.view.panel") })
