-- Writing to an agent, from the chat window's input or from the command line.
local Outline = require("remora.buffer.outline")
local buffer = require("remora.buffer")
local chat = require("remora.view.chat")
local draft = require("remora.editor.draft")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local turn = require("remora.actions.turn")

local namespace = vim.api.nvim_create_namespace("remora.chat")

local M = {}

---What the input's next message is for. It is known before the host has named the agent.
---@class remora.Addressee
---@field lines_now fun(): remora.Range?
---@field selected? remora.Selection
---@field problem? string Why there is no agent
---@field is_awaited? boolean The user has sent the draft already

---@type remora.Addressee?
local addressee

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
  if vim.trim(draft.get()) == message then
    draft.set("")
  end
  turn.run(selected, "agent.chat", { agent_id = selected.agent.id, message = message, range = lines }, function()
    draft.keep(message)
  end)
  chat.remark(nil)
end

---The chat on show may have outlived its buffer. Its edit needs one to land in, so the file is read again.
---@param subject remora.ChatSubject
---@param message string
---@param lines? remora.Range
local function send_to(subject, message, lines)
  local state, why_not = buffer.find(subject.project, subject.agent.file_path), nil
  if not state then
    local buf = vim.fn.bufadd(vim.fn.fnamemodify(subject.project:absolute(subject.agent.file_path), ":."))
    vim.bo[buf].buflisted = true
    vim.fn.bufload(buf)
    state, why_not = buffer.attach(buf, true)
  end
  if not state then
    draft.keep(message)
    return notice.warn(("%s: %s"):format(Outline.selector_of(subject.agent), why_not))
  end
  start({ state = state, agent = subject.agent }, message, lines)
end

---Sends a message to the agent under the cursor, or to the one around `lines`. In the chat window, it is the one on show.
---@param message string
---@param lines? remora.Range
function M.send(message, lines)
  local inside = chat.has_focus() and chat.subject()
  if inside then
    return send_to(inside, message)
  end
  local lines_now = follow(lines)
  selection.resolve(lines, function(selected)
    start(selected, message, lines_now())
  end, function(why)
    draft.keep(message)
    notice.warn(why)
  end)
end

---Sends what the input holds.
function M.send_draft()
  local message, subject, meant = vim.trim(draft.get()), chat.subject(), addressee
  if message == "" then
    return
  elseif subject then
    local has_lines = meant and meant.selected and meant.selected.agent.id == subject.agent.id
    addressee = nil
    send_to(subject, message, has_lines and assert(meant).lines_now() or nil)
  elseif meant and meant.problem then
    notice.warn(meant.problem)
  elseif meant then
    meant.is_awaited = true
  end
end

---Opens the input at once, even if the host has yet to name the agent: the keys typed next must not reach the code.
---@param lines? remora.Range
function M.open(lines)
  if chat.has_focus() and chat.subject() then
    return chat.show(chat.subject()):start_typing()
  end
  ---@type remora.Addressee
  local meant = { lines_now = follow(lines) }
  local windows
  addressee = meant

  local function show()
    local selected = meant.selected
    windows = chat.show(selected and { project = selected.state.project, agent = selected.agent })
    local part = selected and lines and (", lines %d-%d"):format(lines.start_line, lines.end_line)
    chat.remark(part or not selected and (meant.problem or "Connecting…") or nil)
  end
  local function on_answer()
    if windows and addressee == meant and (meant.is_awaited or chat.is_open()) then
      show()
      if meant.is_awaited then
        M.send_draft()
      end
    end
  end
  selection.resolve(lines, function(selected)
    meant.selected = selected
    on_answer()
  end, function(why)
    meant.problem = why
    on_answer()
  end)
  if meant.problem then
    return notice.warn(meant.problem)
  end
  local state = buffer.attached[vim.api.nvim_win_get_buf(selection.window())]
  draft.belongs_to(state.project.root)
  show()
  windows:start_typing()
end

return M
