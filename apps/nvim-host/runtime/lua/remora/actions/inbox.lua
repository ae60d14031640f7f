-- Reading and clearing an agent's mail.
local Page = require("remora.editor.page")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local pages = require("remora.view.panel_page")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@param messages remora.Message[]
---@return remora.Page
local function render(messages)
  local page = Page.new()
  for index, message in ipairs(pages.by_urgency(messages)) do
    local content, mark, group = message.content, pages.mark(message)
    page:add(
      (index > 1 and "\n" or "") .. ("%s%s · %s"):format(mark, message.from_name, text.ago(message.created_at)),
      group
    )
    page:add(vim.trim(content.message or content.summary))
    if content.old_signature then
      page:add("was: " .. content.old_signature, "RemoraMuted")
      page:add("now: " .. (content.new_signature or "gone"), "RemoraCode")
    end
  end
  if #messages == 0 then
    page:add("No mail.", "RemoraMuted")
  end
  return page
end

---@param project remora.Project
---@param agent_id? string
local function clear(project, agent_id)
  project:request("agent.clear_inbox", { agent_id = agent_id }, function(result)
    notice.info(("Cleared %s."):format(text.count(result.cleared, "message")))
    require("remora.view.panel").refresh()
  end)
end

---@param selected remora.Selection
---@param messages remora.Message[]
local function show(selected, messages)
  local project, agent = selected.state.project, selected.agent
  local title = "Inbox of " .. agent.qualified_name
  local buf, win = float.open({ title = title, hint = "r run turn · x clear · q close", filetype = "remora_inbox" })
  render(messages):write(buf)
  float.fit(win)
  local function run_turn()
    float.close(win)
    require("remora.actions.turn").run(selected, "agent.trigger", { agent_id = agent.id })
  end
  local function clear_this()
    float.close(win)
    clear(project, agent.id)
  end
  float.map(buf, { r = { run_turn, "Run a turn on the inbox" }, x = { clear_this, "Clear the inbox" } })
end

function M.open()
  selection.resolve(nil, function(selected)
    require("remora.buffer.diagnostics").flush()
    selected.state.project:request("agent.get_inbox", { agent_id = selected.agent.id }, function(result)
      keyboard.at_pause(function()
        show(selected, result.messages)
      end)
    end)
  end)
end

function M.clear()
  selection.resolve(nil, function(selected)
    clear(selected.state.project, selected.agent.id)
  end)
end

function M.clear_all()
  local project = selection.project()
  if project then
    require("remora.buffer.diagnostics").forget_quickfix()
    clear(project)
  end
end

return M
