-- Stored chats: returning to one, and clearing one.
local Outline = require("remora.buffer.outline")
local chat = require("remora.view.chat")
local navigation = require("remora.actions.navigation")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@class remora.ListedChat
---@field agent remora.Agent
---@field topic string
---@field updated_at number

---@param listed remora.ListedChat
local function describe(listed)
  local gone = listed.agent.status == "ORPHANED" and " (gone)" or ""
  local line = ("%s%s  %s  %s"):format(
    Outline.selector_of(listed.agent),
    gone,
    text.ago(listed.updated_at),
    listed.topic
  )
  return text.shorten(text.one_line(line), math.max(vim.o.columns - 6, 20))
end

function M.choose()
  local project = selection.project()
  if not project then
    return
  end
  project:request("chat.list", { limit = prompt.room() }, function(found)
    if found.total == 0 then
      return notice.info("There is no chat yet. :RemoraChat starts one.")
    end
    local question = found.total > #found.chats and ("The last %d of %d chats"):format(#found.chats, found.total)
    prompt.choose(question or "Chats", found.chats, describe, function(listed)
      local agent = listed.agent
      if agent.status == "ORPHANED" then
        chat.pin(true)
      else
        navigation.open(project, agent.file_path, agent.name_line, agent.id)
      end
      vim.api.nvim_set_current_win(chat.show({ project = project, agent = agent }).history)
    end)
  end)
end

---Clears the chat on show, after asking.
function M.clear()
  local subject = chat.subject()
  if not subject then
    return
  end
  local question = ("Delete the whole chat with %s? Its notes stay."):format(subject.agent.qualified_name)
  prompt.confirm(question, "Delete it", "Keep it", function()
    subject.project:request("chat.clear", { agent_id = subject.agent.id })
  end)
end

return M
