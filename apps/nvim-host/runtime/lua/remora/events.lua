local M = {}

---Fires the `User` autocmd `Remora<name>`.
---@param name "Connected"|"Disconnected"|"Attached"|"Selected"|"TurnStarted"|"TurnFinished"|"InboxUpdated"|"Applied"
---@param data table
function M.emit(name, data)
  -- A mistake in the user's autocmd must not leave a turn or an edit half done.
  local ok, problem =
    pcall(vim.api.nvim_exec_autocmds, "User", { pattern = "Remora" .. name, data = data, modeline = false })
  if not ok then
    require("remora.notice").error(tostring(problem))
  end
end

return M
