-- Lines of text with a highlight and a link each, and their writing into a buffer. The window does the wrapping.
local text = require("remora.editor.text")
require("remora.editor.highlights")

---Neovim lays a line out whole at each redraw, so an endless paragraph is cut up.
local MAX_LINE_BYTES = 1000

local namespace = vim.api.nvim_create_namespace("remora.page")

---@class remora.Page
---@field lines string[]
---@field groups table<integer, string>
---@field links table<integer, remora.Link>
local Page = {}
Page.__index = Page

---@return remora.Page
function Page.new()
  return setmetatable({ lines = {}, groups = {}, links = {} }, Page)
end

---Where to end a piece of a long line: after a space, else between two characters.
---@param line string
---@param from integer
local function cut(line, from)
  if #line - from < MAX_LINE_BYTES then
    return #line
  end
  local piece = line:sub(from, from + MAX_LINE_BYTES - 1)
  return from - 2 + (piece:match("^.+ ()") or piece:match("^.+()[^\128-\191]") or #piece + 1)
end

---Adds text to the end of the last line, and goes on to new lines as the text asks.
---@param lines string[]
---@param content string
function Page.continue(lines, content)
  for line in (text.printable((table.remove(lines) or "") .. content) .. "\n"):gmatch("([^\n]*)\n") do
    local from = 1
    repeat
      local to = cut(line, from)
      table.insert(lines, line:sub(from, to))
      from = to + 1
    until from > #line
  end
end

---@param content string Any text, of any number of lines
---@param group? string
---@param link? remora.Link
function Page:add(content, group, link)
  local first = #self.lines + 1
  self.lines[first] = ""
  Page.continue(self.lines, content)
  for row = first, #self.lines do
    self.groups[row], self.links[row] = group, link
  end
end

---@param lines string[] From `Page.continue`. The blank ones at either end are left out
function Page:add_lines(lines)
  local first, last = 1, #lines
  while first <= last and not lines[first]:find("%S") do
    first = first + 1
  end
  while last > first and not lines[last]:find("%S") do
    last = last - 1
  end
  vim.list_extend(self.lines, lines, first, last)
end

---Writes only the lines that differ from the page that the buffer holds.
---@param buf integer
---@param previous? remora.Page
function Page:write(buf, previous)
  local old = previous or { lines = {}, groups = {} }
  local function is_same(row, old_row)
    return self.lines[row] == old.lines[old_row] and self.groups[row] == old.groups[old_row]
  end
  local shorter, head, tail = math.min(#self.lines, #old.lines), 0, 0
  while head < shorter and is_same(head + 1, head + 1) do
    head = head + 1
  end
  while tail < shorter - head and is_same(#self.lines - tail, #old.lines - tail) do
    tail = tail + 1
  end
  if head == #self.lines and head == #old.lines then
    return
  end

  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, head, -1 - tail, false, vim.list_slice(self.lines, head + 1, #self.lines - tail))
  vim.bo[buf].modifiable = false
  for row, group in pairs(self.groups) do
    vim.api.nvim_buf_set_extmark(buf, namespace, row - 1, 0, { end_col = #self.lines[row], hl_group = group })
  end
end

return Page
