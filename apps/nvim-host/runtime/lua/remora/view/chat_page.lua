-- A chat as text, for the chat window and the panel: the stored messages, and the turns on show.
local Page = require("remora.editor.page")
local text = require("remora.editor.text")
local transcript = require("remora.view.transcript")

local ENTRY_STYLES = {
  activity = { "• ", "RemoraMuted" },
  error = { "! ", "RemoraError" },
  outcome = { "• ", "RemoraRunning" },
}

local M = {}

---@class remora.Chat
---@field name string The agent's
---@field messages remora.ChatMessage[]
---@field turns remora.Turn[]
---@field question? string
---@field is_spaced? boolean A blank line stands between messages

---How many stored messages come before those that the turns on show tell in more detail.
---@param chat remora.Chat
---@return integer
local function count_earlier(chat)
  local history, length = chat.messages, #chat.messages
  for index = #chat.turns, 1, -1 do
    local turn, last, before = chat.turns[index], history[length], history[length - 1]
    local function is_question(message)
      return message and message.role == "user" and turn.message and vim.startswith(message.content, turn.message)
    end
    local has_failed = turn.is_over and not turn.result
    if is_question(before) and last.role == "assistant" and not has_failed and turn.entries[1] then
      length = length - 2
    elseif is_question(last) or last and last.role == "assistant" and turn.is_trigger and turn.result then
      length = length - 1
    end
  end
  return length
end

---@param page remora.Page
---@param chat remora.Chat
---@param role "user"|"assistant"
local function add_speaker(page, chat, role)
  if chat.is_spaced and #page.lines > 0 then
    page:add("")
  end
  if role == "user" then
    page:add("▌you", "RemoraUser")
  else
    page:add("▌" .. text.one_line(chat.name), "RemoraAgent")
  end
end

---@param page remora.Page
---@param chat remora.Chat
---@param turn remora.Turn
local function add_turn(page, chat, turn)
  if turn.message then
    add_speaker(page, chat, "user")
    page:add(turn.message)
  end
  add_speaker(page, chat, "assistant")
  for _, entry in ipairs(turn.entries) do
    local style = ENTRY_STYLES[entry.kind]
    if style then
      page:add(style[1] .. vim.trim(entry.pieces[1]), style[2])
    else
      page:add_lines(transcript.lines_of(entry))
    end
  end
  if not turn.is_over then
    page:add(turn.is_thinking and "thinking…" or "…", "RemoraMuted")
  end
end

---@param content string
---@return string[]
local function lay_out(content)
  local lines = {}
  Page.continue(lines, content)
  return lines
end

---@param page remora.Page
---@param chat remora.Chat
function M.add(page, chat)
  local count, question = count_earlier(chat), chat.question
  for index = 1, count do
    local message = chat.messages[index]
    add_speaker(page, chat, message.role)
    if index == count and question and vim.endswith(message.content, question) then
      -- The open question ends this message, and is shown below.
      page:add_lines(lay_out(message.content:sub(1, -#question - 1)))
    else
      message.lines = message.lines or lay_out(message.content)
      page:add_lines(message.lines)
    end
  end
  for _, turn in ipairs(chat.turns) do
    add_turn(page, chat, turn)
  end
  if question then
    page:add("? " .. question, "RemoraWaiting")
  end
end

return M
