-- The chat window's keys.
local buffer = require("remora.buffer")
local chat = require("remora.view.chat")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local places = require("remora.editor.places")
local transcript = require("remora.view.transcript")

local M = {}

---A model writes a path from the root, or from its own file.
---@param subject remora.ChatSubject
---@param written string
---@return string?
local function locate(subject, written)
  for _, path in ipairs({ written, vim.fs.dirname(subject.agent.file_path) .. "/" .. written }) do
    local stats = vim.uv.fs_stat(subject.project:absolute(path))
    if stats and stats.type == "file" or buffer.find(subject.project, path) then
      return path
    end
  end
end

local function jump()
  local subject = chat.subject()
  local place = subject
    and places.find(vim.api.nvim_get_current_line(), vim.fn.col("."), function(written)
      return locate(subject, written)
    end)
  if not (subject and place) then
    return notice.info("This line names no file that exists.")
  end
  -- The answer is to stay in view, wherever it leads.
  chat.pin(true)
  require("remora.actions.navigation").open(subject.project, place.path, place.line)
end

local function undo()
  local subject = chat.subject()
  local last = subject and table.remove(transcript.of(subject.project, subject.agent.id))
  local proposal_id = last and last.result and last.result.proposal_id
  if not (subject and proposal_id) then
    return notice.info("The last turn here made no edit. :RemoraUndo takes back an earlier one.")
  end
  require("remora.actions.proposal").undo(subject.project, proposal_id)
end

---@param flags string For `search()`
local function go_to_message(flags)
  return function()
    vim.fn.search("^▌", flags)
  end
end

-- stylua: ignore
local SHARED = {
  { "<C-c>", "Cancel the turn", function() require("remora.actions.turn").cancel() end },
  { "q", "Close. The draft is kept", function() chat.close() end },
}

---@param buf integer
---@param keys [string, string, fun()][]
local function map(buf, keys)
  for _, key in ipairs(keys) do
    float.offer(buf, key[1], key[2], function()
      keyboard.start_command()
      key[3]()
    end)
  end
end

---@param windows remora.ChatWindows
local function map_history(windows)
  local function write()
    windows:start_typing()
  end
  -- stylua: ignore
  local keys = vim.list_extend({
    { "i", "Write a message", write },
    { "c", "The same", write },
    { "<CR>", "Go to the path:line at the cursor, or on its line", jump },
    { "gf", "The same", jump },
    { "]]", "Next message", go_to_message("sW") },
    { "[[", "Previous message", go_to_message("bsW") },
    { "p", "Follow the cursor, or pin this chat", function() chat.pin() end },
    { "u", "Take back the last turn's edit", undo },
    { "R", "Review a proposal", function() require("remora.actions.review").open() end },
    { "o", "Open another chat", function() require("remora.actions.chats").choose() end },
    { "X", "Clear this chat", function() require("remora.actions.chats").clear() end },
  }, SHARED)
  table.insert(keys, {
    "?",
    "Show these keys",
    function()
      float.help("Chat", keys)
    end,
  })
  map(windows.history_buf, keys)
end

---@param buf integer
local function map_input(buf)
  ---The input's version as a message left it. Until the user types again, u is for the answer's edit.
  local sent_at
  local function send()
    require("remora.actions.chat").send_draft()
    sent_at = vim.b[buf].changedtick
  end
  local function undo_edit_or_typing()
    if sent_at == vim.b[buf].changedtick then
      return undo()
    end
    vim.cmd.normal({ vim.v.count1 .. "u", bang = true })
  end
  map(
    buf,
    { { "<CR>", "Send", send }, { "<C-s>", "Send", send }, { "u", "Undo", undo_edit_or_typing }, unpack(SHARED) }
  )
  vim.keymap.set("i", "<C-s>", "<Esc><C-s>", { buffer = buf, remap = true, desc = "Send" })
end

---@param windows remora.ChatWindows
function M.map(windows)
  map_history(windows)
  map_input(windows.input_buf)
end

return M
