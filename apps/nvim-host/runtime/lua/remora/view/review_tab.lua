-- A review's tab page: the list, and under it one change as a diff. Its buffers are copies, which no write can apply.
local float = require("remora.editor.float")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local LINES_ABOVE_CHANGE = 6

local namespace = vim.api.nvim_create_namespace("remora.review")

---@class remora.ReviewTab
---@field list integer A window, as are the three below
---@field old integer
---@field new integer
---@field origin integer Where the user came from
---@field on_buffer fun(buf: integer) Hears of each buffer that the tab makes
---@field page? remora.Page
---@field texts table<integer, string> What each diff window holds
local Tab = {}
Tab.__index = Tab

---An autosave plugin may write any buffer. Here that does nothing, without an error.
---@param buf integer
local function ignore_writes(buf)
  vim.bo[buf].buftype, vim.bo[buf].undolevels = "acwrite", -1
  vim.api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, command = '"' })
end

---@param on_buffer fun(buf: integer)
---@param on_close fun() The user has closed one of its windows
---@return remora.ReviewTab
function Tab.open(on_buffer, on_close)
  local origin = vim.api.nvim_get_current_win()
  -- The new windows take their options from this one, which should not be the panel.
  vim.api.nvim_set_current_win(selection.file_window())
  vim.cmd("tab sbuffer " .. float.scratch(""))
  local old = vim.api.nvim_get_current_win()
  local new = vim.api.nvim_open_win(float.scratch(""), false, { split = "right" })
  local buf = float.scratch("remora-review")
  vim.cmd("topleft sbuffer " .. buf)
  local list = vim.api.nvim_get_current_win()
  float.name(buf, "remora://review")
  ignore_writes(buf)
  float.as_list(list)
  on_buffer(buf)
  vim.api.nvim_create_autocmd("WinClosed", {
    group = vim.api.nvim_create_augroup("remora.review", {}),
    pattern = { tostring(list), tostring(old), tostring(new) },
    callback = vim.schedule_wrap(on_close),
  })
  return setmetatable({ list = list, old = old, new = new, origin = origin, on_buffer = on_buffer, texts = {} }, Tab)
end

function Tab:is_whole()
  return vim.iter({ self.list, self.old, self.new }):all(vim.api.nvim_win_is_valid)
end

function Tab:close()
  local windows = { self.list, self.old, self.new }
  local was_inside = vim.list_contains(windows, vim.api.nvim_get_current_win())
  for _, win in ipairs(windows) do
    -- The editor's last window cannot close.
    if not pcall(float.close, win) then
      vim.wo[win].winfixbuf = false
      vim.api.nvim_win_set_buf(win, vim.api.nvim_create_buf(true, false))
    end
  end
  if was_inside and vim.api.nvim_win_is_valid(self.origin) then
    vim.api.nvim_set_current_win(self.origin)
  end
end

---@param page remora.Page
---@param title string
---@param progress string
function Tab:show_list(page, title, progress)
  local buf = vim.api.nvim_win_get_buf(self.list)
  page:write(buf, self.page)
  vim.bo[buf].modified = false
  if not self.page or #page.lines > #self.page.lines then
    vim.api.nvim_win_set_height(self.list, math.min(#page.lines + 1, math.max(math.floor(vim.o.lines * 0.4), 3)))
  end
  -- Lines that have come in at the top would push themselves out of sight.
  vim.api.nvim_win_call(self.list, function()
    local lowest_top = math.max(#page.lines - vim.fn.winheight(0) + 1, 1)
    vim.fn.winrestview({ topline = math.min(vim.fn.line("w0"), lowest_top) })
  end)
  self.page = page
  float.set_heading(self.list, title, progress)
end

---@param content string
---@return string[]
function Tab.lines_of(content)
  return content == "" and {} or text.lines((content:gsub("\n$", "")))
end

---@param win integer
---@param name string
---@param path string
---@param lines string[]
function Tab:fill(win, name, path, lines)
  local buf, content = vim.api.nvim_win_get_buf(win), table.concat(lines, "\n")
  local is_new = vim.b[buf].remora_copy_of ~= path
  if is_new then
    vim.api.nvim_win_call(win, vim.cmd.diffoff)
    buf = float.scratch("")
    vim.api.nvim_win_set_buf(win, buf)
    float.name(buf, ("remora://%s/%s"):format(name, path))
    vim.b[buf].remora_copy_of = path
    ignore_writes(buf)
  end
  if is_new or self.texts[win] ~= content then
    self.texts[win] = content
    vim.bo[buf].modifiable = true
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
    vim.bo[buf].modified, vim.bo[buf].modifiable = false, false
  end
  if is_new then
    vim.bo[buf].filetype = vim.filetype.match({ filename = path, buf = buf }) or ""
    vim.api.nvim_win_call(win, vim.cmd.diffthis)
    self.on_buffer(buf)
  end
end

---@param lines string[]
---@param edits remora.LineEdit[] In order
---@return string[]
local function edited(lines, edits)
  local result, from = {}, 1
  for _, edit in ipairs(edits) do
    vim.list_extend(result, lines, from, edit.start_line - 1)
    vim.list_extend(result, edit.lines)
    from = edit.start_line + edit.count
  end
  return vim.list_extend(result, lines, from)
end

---Shows a file without some edits on the left, and as it is on the right.
---@param names [string, string] Of the two sides
---@param path string
---@param content string
---@param without remora.LineEdit[]
---@param line integer Where to look if the two are the same
function Tab:show_diff(names, path, content, without, line)
  local lines = Tab.lines_of(content)
  local older = edited(lines, without)
  self:fill(self.old, names[1], path, older)
  self:fill(self.new, names[2], path, lines)
  vim.api.nvim_win_call(self.new, vim.cmd.diffupdate)
  local differs = self.texts[self.old] ~= self.texts[self.new]
  local first = differs and without[1].start_line or line
  local above = math.min(LINES_ABOVE_CHANGE, math.floor(vim.api.nvim_win_get_height(self.new) / 3))
  local top = math.max(first - above, 1)
  for _, win in ipairs({ self.old, self.new }) do
    vim.wo[win][0].foldenable = differs
    vim.api.nvim_win_call(win, function()
      vim.fn.winrestview({ lnum = first, col = 0, leftcol = 0, topline = top, topfill = vim.fn.diff_filler(top) })
    end)
  end
end

---@param comments remora.Comment[] Those of the file on show go beside their lines
function Tab:show_comments(comments)
  local buf = vim.api.nvim_win_get_buf(self.new)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for _, comment in ipairs(comments) do
    local line = comment.path == vim.b[buf].remora_copy_of and comment.line
    if line and line <= vim.api.nvim_buf_line_count(buf) then
      local mark = { virt_text = { { "◂ " .. text.one_line(comment.text), "RemoraUser" } } }
      vim.api.nvim_buf_set_extmark(buf, namespace, line - 1, 0, mark)
    end
  end
end

return Tab
