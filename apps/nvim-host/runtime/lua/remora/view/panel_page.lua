-- What the panel says about an agent. It only builds text.
local Page = require("remora.editor.page")
local chat_page = require("remora.view.chat_page")
local highlights = require("remora.editor.highlights")
local text = require("remora.editor.text")

local MAX_MESSAGES = 6
local MAX_LINKS = 8
local ARROWS = {
  parent = "↑",
  declaration = "△",
  implementation = "▽",
  caller = "←",
  test = "←",
  callee = "→",
  learned = "↔",
}

local M = {}

---@param page remora.Page
---@param title string
---@param count? integer
local function heading(page, title, count)
  page:add("")
  page:add(
    count and count > 0 and ("%s (%d)"):format(title, count) or title,
    count == 0 and "RemoraMuted" or "RemoraHeading"
  )
end

---Unread mail first, then problems, then the rest; each newest first.
---@param messages remora.Message[] Oldest first
---@return remora.Message[]
function M.by_urgency(messages)
  local unread, problems, rest = {}, {}, {}
  for _, message in vim.iter(messages):rev():enumerate() do
    table.insert(not message.read and unread or message.content.type == "diagnostic" and problems or rest, message)
  end
  return vim.list_extend(vim.list_extend(unread, problems), rest)
end

---@param message remora.Message
---@return string mark
---@return string group
function M.mark(message)
  if not message.read then
    return "● ", "RemoraUnread"
  elseif message.content.type == "diagnostic" then
    return "! ", "RemoraError"
  end
  return "○ ", "RemoraMuted"
end

---@param page remora.Page
---@param messages remora.Message[]
local function add_inbox(page, messages)
  heading(page, "INBOX", #messages)
  for _, message in ipairs(vim.list_slice(M.by_urgency(messages), 1, MAX_MESSAGES)) do
    local mark, group = M.mark(message)
    local sender = message.content.type == "message" and message.from_name .. ": " or ""
    page:add(mark .. text.one_line(sender .. message.content.summary), group)
  end
  if #messages > MAX_MESSAGES then
    page:add(("  and %d more (i)"):format(#messages - MAX_MESSAGES), "RemoraMuted")
  end
end

---Overrides come straight after the parent, so that many callers do not hide them.
---@param detail remora.AgentDetail
---@return remora.Link[]
local function connections_of(detail)
  local parents = detail.links[1] and detail.links[1].relation == "parent" and 1 or 0
  local links = vim.list_extend(vim.list_slice(detail.links, 1, parents), detail.contracts or {})
  return vim.list_extend(links, detail.links, parents + 1)
end

---@param page remora.Page
---@param links remora.Link[]
---@param limit integer
local function add_connections(page, links, limit)
  heading(page, "CONNECTIONS", #links)
  for _, link in ipairs(vim.list_slice(links, 1, limit)) do
    local remark = (link.certain and "" or "?") .. (link.relation == "test" and " (test)" or "")
    -- Every file's import of a module has the same name.
    local name = vim.startswith(link.name, "import ") and link.relation == "caller" and "import in " .. link.file_path
      or link.name
    page:add(("%s %s%s"):format(ARROWS[link.relation] or "•", text.one_line(name), remark), "RemoraLink", link)
  end
  if #links > limit then
    page:add(("  and %d more (C)"):format(#links - limit), "RemoraMuted")
  end
end

---@param page remora.Page
---@param detail remora.AgentDetail
---@param turns remora.Turn[]
local function add_chat(page, detail, turns)
  heading(page, "CHAT")
  local chat = { name = detail.name, messages = detail.chat_history, turns = turns, question = detail.question }
  chat_page.add(page, chat)
  if detail.question then
    page:add("c answers", "RemoraMuted")
  elseif #detail.chat_history + #turns == 0 then
    page:add("c chat · r run turn · ? help", "RemoraMuted")
  end
end

---@param selected remora.Selection
---@param detail? remora.AgentDetail Nil until the host has answered
---@param turns remora.Turn[]
---@param has_all_links boolean
---@return remora.Page
function M.agent(selected, detail, turns, has_all_links)
  local page, agent, project = Page.new(), selected.agent, selected.state.project
  local start_line, _, end_line = assert(selected.state.outline):range(agent)
  local age = detail and detail.last_activated and " · " .. text.ago(detail.last_activated) or ""
  page:add(text.one_line(agent.qualified_name), "RemoraHeading")
  page:add(text.one_line(("%s:%d-%d"):format(agent.file_path, start_line, end_line)), "RemoraMuted")
  page:add(("%s · %s%s"):format(agent.node_type, agent.status, age), highlights.status[agent.status])
  if project.state ~= "ready" then
    page:add("! " .. (project.problem or "Reconnecting…"), "RemoraError")
  end
  if detail then
    add_inbox(page, detail.inbox)
    local links = connections_of(detail)
    add_connections(page, links, has_all_links and #links or MAX_LINKS)
    if detail.unchecked then
      page:add("  callers unknown: references are not read in this kind of file", "RemoraMuted")
    elseif project.is_indexing then
      page:add("  still indexing…", "RemoraMuted")
    end
    heading(page, "NOTES", #detail.notes)
    for _, note in ipairs(detail.notes) do
      page:add("• " .. note.text:gsub("\n", "\n  "))
      if note.shared then
        page:add("  shared by " .. note.author, "RemoraMuted")
      end
      if note.stale then
        page:add("  stale: y if it is still true", "RemoraUnread")
      end
    end
    add_chat(page, detail, turns)
  end
  return page
end

---@param why string
---@return remora.Page
function M.empty(why)
  local page = Page.new()
  page:add("Remora", "RemoraHeading")
  page:add(why, "RemoraMuted")
  return page
end

return M
