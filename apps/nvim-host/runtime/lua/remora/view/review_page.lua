-- The list at the top of a review: what is broken, then the changes with those that matter most first, then comments.
local Page = require("remora.editor.page")
local text = require("remora.editor.text")

local MAX_BROKEN = 5
local MAX_UNCHECKED = 3
local MAX_NAME_WIDTH = 32

local M = {}

---@class remora.Comment
---@field id string
---@field path string
---@field name string Of the construct that it is about
---@field place string Such as `a.py:4-5`
---@field line? integer The line that it is shown beside
---@field anchor? string The text of that line, by which it is found again
---@field quote? string
---@field text string

---What a line of the list stands for.
---@class remora.ReviewRow
---@field change? remora.Change
---@field comment? remora.Comment
---@field use? {path: string, line: integer, column: integer, summary: string}
---@field is_more? boolean Stands for the broken uses that are left out

---@param change remora.Change
local function has_new_signature(change)
  return change.node_type ~= "import" and change.old_signature ~= nil and change.new_signature ~= nil
end

---@type [string, fun(change: remora.Change): boolean][]
local SECTIONS = {
  {
    "Breaks something",
    function(change)
      return change.breaks > 0
    end,
  },
  {
    "New signature",
    function(change)
      return has_new_signature(change) or change.change == "renamed"
    end,
  },
  {
    "Has notes",
    function(change)
      return #change.notes > 0
    end,
  },
}

---@param change remora.Change
---@return string
function M.place(change)
  local lines = change.node_type ~= "file" and change.lines
  return lines and ("%s:%d"):format(change.path, lines[1]) or change.path
end

---@param change remora.Change
local function name_of(change)
  return text.shorten(text.one_line(change.name), MAX_NAME_WIDTH)
end

---@param change remora.Change
---@param width integer Of the longest name
local function describe(change, width)
  local name = change.node_type == "file" and change.path or name_of(change)
  local parts = { ("%-8s %s%s"):format(change.change, name, (" "):rep(width - vim.api.nvim_strwidth(name))) }
  ---@param part string|false|nil
  local function add(part)
    table.insert(parts, part or nil)
  end
  add(change.node_type ~= "file" and M.place(change))
  add(change.breaks > 0 and "breaks " .. change.breaks)
  add(change.old_name and "was " .. change.old_name)
  add(change.old_path and change.old_path ~= change.old_name and "from " .. change.old_path)
  add(change.remark and ("(%s)"):format(change.remark))
  return vim.trim(table.concat(parts, "  "))
end

---@param list remora.ChangeList
---@param seen table<string, boolean> By a change's id
---@param comments remora.Comment[]
---@return remora.Page
---@return table<integer, remora.ReviewRow>
function M.build(list, seen, comments)
  local page, rows = Page.new(), {}
  ---@param line string
  ---@param group? string
  ---@param row? remora.ReviewRow
  local function add(line, group, row)
    page:add(text.shorten(text.one_line(line), 240), group)
    rows[#page.lines] = row
  end

  for _, warning in ipairs(list.warnings) do
    add(warning, "RemoraWaiting")
  end
  if #list.broken > 0 then
    add(("Broken (%d)"):format(#list.broken), "RemoraHeading")
  end
  for _, use in ipairs(vim.list_slice(list.broken, 1, MAX_BROKEN)) do
    local line = ("  %s %s:%d  %s"):format(use.certain and "!" or "?", use.path, use.line, use.summary)
    add(line, use.certain and "RemoraError" or "RemoraWaiting", { use = use })
  end
  if #list.broken > MAX_BROKEN then
    local line = ("    and %d more: <CR> puts all in the quickfix list"):format(#list.broken - MAX_BROKEN)
    add(line, "RemoraMuted", { is_more = true })
  end

  local rest, width = list.changes, 0
  for _, change in ipairs(rest) do
    width = math.max(width, change.node_type == "file" and 0 or vim.api.nvim_strwidth(name_of(change)))
  end
  ---@param title string
  ---@param changes remora.Change[]
  local function add_section(title, changes)
    if #changes > 0 then
      add(title, "RemoraHeading")
    end
    for _, change in ipairs(changes) do
      local row, is_seen = { change = change }, seen[change.id]
      add(
        ("  %s %s"):format(is_seen and "✓" or "•", describe(change, width)),
        is_seen and "RemoraMuted" or nil,
        row
      )
      if has_new_signature(change) and not is_seen then
        add(("      %s → %s"):format(change.old_signature, change.new_signature), "RemoraCode", row)
      end
      for _, note in ipairs(is_seen and {} or change.notes) do
        add("      note: " .. note, "RemoraUnread", row)
      end
    end
  end
  for _, section in ipairs(SECTIONS) do
    local title, belongs = unpack(section)
    add_section(title, vim.tbl_filter(belongs, rest))
    rest = vim
      .iter(rest)
      :filter(function(change)
        return not belongs(change)
      end)
      :totable()
  end
  add_section(#rest < #list.changes and "Other changes" or "Changes", rest)
  if list.hides_seen then
    add((#list.changes == 0 and "Nothing new. " or "") .. "What you have seen is left out: H shows it.", "RemoraMuted")
  elseif #list.changes == 0 then
    add(#list.warnings > 0 and "No text has changed." or "Nothing has changed.", "RemoraMuted")
  end

  if #comments > 0 then
    add(("Comments (%d)"):format(#comments), "RemoraHeading")
  end
  for _, comment in ipairs(comments) do
    add(("  %s  %s"):format(comment.place, comment.text), "RemoraUser", { comment = comment })
  end
  for _, file in ipairs(vim.list_slice(list.unchecked, 1, MAX_UNCHECKED)) do
    local what = file.path == "." and "" or ": " .. file.path
    add(("Not checked for breaks%s, as %s"):format(what, file.reason), "RemoraMuted")
  end
  if #list.unchecked > MAX_UNCHECKED then
    add(("and %d more"):format(#list.unchecked - MAX_UNCHECKED), "RemoraMuted")
  end
  return page, rows
end

return M
