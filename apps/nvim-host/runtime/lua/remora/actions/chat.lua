-- The box in which the user writes to an agent.
local Input = require("remora.editor.input")
local float = require("remora.editor.float")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local turn = require("remora.actions.turn")

local namespace = vim.api.nvim_create_namespace("remora.chat")

local M = {}

---It keeps what the user wrote and no agent answered.
local input = Input.new()

---An edit can move the chosen lines before the message is sent. The result says, once, where they are by then.
---@param lines? remora.Range
---@return fun(): remora.Range?
local function follow(lines)
  if not lines then
    return function() end
  end
  local buf = vim.api.nvim_win_get_buf(selection.window())
  local last = vim.api.nvim_buf_get_lines(buf, lines.end_line - 1, lines.end_line, false)[1] or ""
  local extent = { end_row = lines.end_line - 1, end_col = #last, strict = false, invalidate = true }
  local id = vim.api.nvim_buf_set_extmark(buf, namespace, lines.start_line - 1, 0, extent)
  return function()
    if not vim.api.nvim_buf_is_loaded(buf) then
      return nil
    end
    local row, _, details = unpack(vim.api.nvim_buf_get_extmark_by_id(buf, namespace, id, { details = true }))
    vim.api.nvim_buf_del_extmark(buf, namespace, id)
    return details and not details.invalid and { start_line = row + 1, end_line = details.end_row + 1 } or nil
  end
end

---@param selected remora.Selection
---@param message string
---@param lines? remora.Range
local function start(selected, message, lines)
  input.draft = input.draft == message and "" or input.draft
  turn.run(selected, "agent.chat", { agent_id = selected.agent.id, message = message, range = lines }, function()
    input:keep(message)
  end)
end

---Sends a message to the agent under the cursor, or to the one around `lines`.
---@param message string
---@param lines? remora.Range
function M.send(message, lines)
  local lines_now = follow(lines)
  selection.resolve(lines, function(selected)
    start(selected, message, lines_now())
  end, function(why)
    input:keep(message)
    notice.warn(why)
  end)
end

---Opens the input at once, even if the host has yet to name the agent: the keys typed next must not reach the code.
---@param lines? remora.Range
function M.open(lines)
  local selected, problem, win, message
  local lines_now = follow(lines)

  local function proceed()
    if selected and message then
      start(selected, message, lines_now())
    elseif problem and message then
      input:keep(message)
      notice.warn(problem)
    elseif win and selected then
      local part = lines and (", lines %d-%d"):format(lines.start_line, lines.end_line) or ""
      float.set_title(win, "Chat with " .. selected.agent.qualified_name .. part)
    elseif win and problem then
      float.set_title(win, problem)
    end
  end

  selection.resolve(lines, function(found)
    selected = found
    proceed()
  end, function(why)
    problem = why
    proceed()
  end)
  if problem then
    return notice.warn(problem)
  end
  win = input:open("Chat", function(written)
    message = written
    proceed()
  end)
  proceed()
end

return M
