-- :RemoraSend. Hands an agent's code, and what the swarm knows of it, to a terminal agent.
local selection = require("remora.buffer.selection")
local terminal = require("remora.actions.terminal")

local MAX_SOURCE_LINES = 300
local MAX_LISTED = 20

local M = {}

---A shared note is somebody else's text, so it is quoted with its origin and cannot pass for the user's words.
---@param note remora.Note
local function describe_note(note)
  local function quote(words)
    return (vim.json.encode(words):gsub("\\/", "/"))
  end
  local quoted = ("shared in the repository by %s: %s"):format(quote(note.author), quote(note.text))
  return (note.stale and "(stale) " or "") .. (note.shared and quoted or note.text)
end

---@param parts string[]
---@param title string
---@param items string[]
local function add_list(parts, title, items)
  local shown = vim.list_slice(items, 1, MAX_LISTED)
  table.insert(shown, #items > MAX_LISTED and ("and %d more"):format(#items - MAX_LISTED) or nil)
  if #items > 0 then
    table.insert(parts, title .. ":\n- " .. table.concat(shown, "\n- "))
  end
end

---@param buf integer
---@param lines remora.Range
---@return string
local function quote(buf, lines)
  local last = math.min(lines.end_line, lines.start_line + MAX_SOURCE_LINES - 1)
  local source = table.concat(vim.api.nvim_buf_get_lines(buf, lines.start_line - 1, last, false), "\n")
  local fence = "```"
  while source:find(fence, 1, true) do
    fence = fence .. "`"
  end
  local rest = last < lines.end_line and ("\nLines %d-%d are left out."):format(last + 1, lines.end_line) or ""
  return ("%s%s\n%s\n%s%s"):format(fence, vim.bo[buf].filetype, source, fence, rest)
end

---@param buf integer
---@param lines remora.Range
---@return string[]
local function problems_in(buf, lines)
  local found = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(buf, { severity = { min = vim.diagnostic.severity.WARN } })) do
    if diagnostic.lnum + 1 >= lines.start_line and diagnostic.lnum < lines.end_line then
      table.insert(found, ("line %d: %s"):format(diagnostic.lnum + 1, diagnostic.message))
    end
  end
  return found
end

---Reads the buffer now, and gives a function that describes the agent once the rest is known.
---@param selected remora.Selection
---@param lines? remora.Range
---@return fun(detail: remora.AgentDetail, target: remora.TerminalAgent): string
local function composer(selected, lines)
  local state, agent = selected.state, selected.agent
  local start_line, _, end_line = assert(state.outline):range(agent)
  local range = lines or { start_line = start_line, end_line = end_line }
  local source, problems = quote(state.buf, range), problems_in(state.buf, range)
  local unsaved = vim.bo[state.buf].modified and ", with unsaved changes" or ""

  return function(detail, target)
    local prefix = terminal.path_prefix(target, state.project.root)
    local place = ("%s%s:%d-%d"):format(prefix, agent.file_path, range.start_line, range.end_line)
    local subject = ("%s%s %s"):format(lines and "Part of the " or "The ", agent.node_type, agent.qualified_name)
    local parts = { ("%s (%s%s):\n%s"):format(subject, place, unsaved, source) }
    local callers, notes = {}, {}
    for _, link in ipairs(detail.links) do
      if link.relation == "caller" or link.relation == "test" then
        table.insert(callers, ("%s (%s%s:%d)"):format(link.name, prefix, link.file_path, link.line))
      end
    end
    for _, note in ipairs(detail.notes) do
      table.insert(notes, describe_note(note))
    end
    add_list(parts, "Callers", callers)
    for _, gap in ipairs(detail.unchecked or {}) do
      table.insert(parts, gap.reason .. ".")
    end
    add_list(parts, "Notes", notes)
    add_list(parts, "Diagnostics", problems)
    return table.concat(parts, "\n\n")
  end
end

---@param message string Goes before the code
---@param lines? remora.Range
function M.start(message, lines)
  selection.resolve(lines, function(selected)
    local compose = composer(selected, lines)
    terminal.choose(function(target)
      selected.state.project:request("agent.select", { agent_id = selected.agent.id }, function(detail)
        terminal.deliver(target, vim.trim(message), compose(detail, target))
      end)
    end)
  end)
end

return M
