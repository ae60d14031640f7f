-- How a module tells those above it what happened, without requiring them. remora.wiring says who listens.
local M = {}

---@alias remora.Event
---| "host_connected" # Gives the remora.Project, before its waiting requests are sent
---| "host_disconnected" # Gives the remora.Project, also after an attempt that failed
---| "request_repeated" # Gives the params of a request that will go to the next host, which may have other ids
---| "buffer_attached" # Gives the remora.Buffer, as do the four below
---| "buffer_gained_agents"
---| "buffer_lost_agents"
---| "buffer_placed" # Its outline was replaced, or found to be empty
---| "buffer_detached"
---| "panel_created" # Gives the panel's buffer number, as does the next
---| "panel_opening"
---| "chat_created" # Gives the remora.ChatWindows
---| "turn_changed" # Gives the remora.Turn, which has more to show

---@type table<remora.Event, function[]>
local listeners = {}

---Listeners run in the order in which they were added.
---@param event remora.Event
---@param listener function
function M.listen(event, listener)
  listeners[event] = listeners[event] or {}
  table.insert(listeners[event], listener)
end

---Tells the plugin's own listeners. The user's autocmds hear only of what `emit` fires.
---@param event remora.Event
---@param subject remora.Project|remora.Buffer|integer|table
function M.announce(event, subject)
  for _, listener in ipairs(listeners[event] or {}) do
    listener(subject)
  end
end

---Fires the `User` autocmd `Remora<name>`.
---@param name "Connected"|"Disconnected"|"Attached"|"Selected"|"TurnStarted"|"TurnFinished"|"InboxUpdated"|"Applied"
---@param data table
function M.emit(name, data)
  -- A mistake in the user's autocmd must not leave a turn or an edit half done.
  local ok, problem =
    pcall(vim.api.nvim_exec_autocmds, "User", { pattern = "Remora" .. name, data = data, modeline = false })
  if not ok then
    require("remora.editor.notice").error(tostring(problem))
  end
end

return M
