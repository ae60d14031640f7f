-- Users require this module by name: see :help remora-lua.
require("remora.wiring")

return require("remora.actions.chat")
