-- What `require("remora")` gives.
local M = {}

---Sets the options and adds the keymaps. The commands work without it.
---@param options? remora.Options
function M.setup(options)
  require("remora.editor.config").set(options)
  require("remora.buffer.keymaps").apply()
end

---Connects to the host of a folder's project, by default the current buffer's, and starts it if need be.
---@param folder? string
---@param on_ready? fun(project: remora.Project)
function M.connect(folder, on_ready)
  require("remora.wiring")
  local buffer = require("remora.buffer")
  local project = folder and require("remora.host.bridge").for_folder(folder)
    or not folder and require("remora.buffer.selection").project()
  if not project then
    return
  end
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    buffer.attach(buf)
  end
  project:when_ready(function()
    if on_ready then
      on_ready(project)
    end
  end)
end

---The agent under the cursor, its unread mail and the number of running turns, or "". It asks the host nothing.
---@return string
function M.statusline()
  return require("remora.view.indicators").statusline()
end

local SUBMODULES = { sidepanel = true, chat = true, navigation = true }

return setmetatable(M, {
  __index = function(_, name)
    return SUBMODULES[name] and require("remora." .. name) or nil
  end,
})
