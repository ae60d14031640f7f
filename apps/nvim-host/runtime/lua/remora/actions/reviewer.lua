-- The open review: what is on show, and moving about in it. Its subject says where the changes come from and what
-- can be done with them.
local Tab = require("remora.view.review_tab")
local buffer = require("remora.buffer")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local review_page = require("remora.view.review_page")
local text = require("remora.editor.text")

local LONGEST_WAIT_MS = 10000

---A key, what the help says of it, and its action. With `visual`, it also works on selected lines.
---With `opens_text`, what is typed after it is text, which must not be read as keys while it waits for the host.
---@alias remora.ReviewKey {[1]: string, [2]: string, [3]: fun(review: remora.Review), visual?: boolean, opens_text?: boolean}

---@class remora.ReviewSubject
---@field project remora.Project
---@field source table As `changes.list` takes it
---@field title string
---@field sides [string, string] What the old and the new text are called
---@field hint string
---@field keys remora.ReviewKey[]
---@field comments? remora.Comments
---@field on_close? fun(review: remora.Review)

---@class remora.Review
---@field subject remora.ReviewSubject
---@field tab remora.ReviewTab
---@field list remora.ChangeList
---@field rows table<integer, remora.ReviewRow>
---@field order integer[] The first row of each change
---@field change? remora.Change The one whose diff is on show
---@field seen table<string, boolean> By a change's id
---@field undos fun(review: remora.Review)[] How to take back each step, oldest first
---@field unanswered integer How many requests the host is at work on
---@field waiting fun()[] The keys that have been pressed meanwhile
local Review = {}
Review.__index = Review

---@type remora.Review?
local open

---@param proposal_id? string Closes the review only if it is of this proposal
function Review.close(proposal_id)
  local review = open
  if not review or proposal_id and review.subject.source.proposal_id ~= proposal_id then
    return
  end
  open = nil
  review.tab:close()
  if review.subject.on_close then
    review.subject.on_close(review)
  end
end

function Review:is_open()
  return open == self and self.tab:is_whole()
end

---Keys wait for the answer, so that an accept cannot overtake a drop. After a failure, those that waited are dropped.
---@param method string
---@param params table
---@param on_result fun(result: any)
---@param on_failure? fun(failure: remora.Failure)
function Review:request(method, params, on_result, on_failure)
  self.unanswered = self.unanswered + 1
  buffer.flush(self.subject.project)
  self.subject.project:request(method, params, function(result)
    self.unanswered = self.unanswered - 1
    on_result(result)
    while self.unanswered == 0 and self.waiting[1] and self:is_open() do
      table.remove(self.waiting, 1)()
    end
  end, function(failure)
    self.unanswered, self.waiting = self.unanswered - 1, {}
    notice.error(failure.message)
    if on_failure then
      on_failure(failure)
    elseif failure.code == "outdated" then
      self:reload()
    end
  end)
end

function Review:reload()
  self:request("changes.list", { source = self.subject.source }, function(list)
    self.list = list
    self:draw()
  end)
end

---@return remora.ReviewRow
function Review:row()
  local is_in_list = vim.api.nvim_get_current_win() == self.tab.list
  return is_in_list and self.rows[vim.fn.line(".")] or { change = self.change }
end

---@param path string
function Review:file(path)
  return vim.iter(self.list.files):find(function(file)
    return file.path == path
  end) or { path = path, text = "" }
end

---@return string[]
function Review:paths()
  local paths = {}
  for _, change in ipairs(self.list.changes) do
    table.insert(paths, paths[#paths] ~= change.path and change.path or nil)
  end
  return paths
end

---@param whole_file? boolean
---@return string[] ids Of the change on show, or of all in its file
function Review:ids(whole_file)
  local ids, shown = {}, self.change or {}
  for _, change in ipairs(self.list.changes) do
    table.insert(ids, (change == shown or whole_file and change.path == shown.path) and change.id or nil)
  end
  return ids
end

---@param change? remora.Change By default, the one on show
---@return integer index In `order`, or 0
function Review:position(change)
  change = change or self.change
  for index, row in ipairs(self.order) do
    if change and self.rows[row].change.id == change.id then
      return index
    end
  end
  return 0
end

---@param change? remora.Change
function Review:show(change)
  local subject, tab = self.subject, self.tab
  local path = change and change.path or ""
  if change ~= self.change or not change then
    local line = change and change.lines and change.lines[1] or 1
    tab:show_diff(subject.sides, path, self:file(path).text, change and change.without or {}, line)
  end
  self.change = change
  local name = change and change.name ~= path and " · " .. change.name or ""
  local remark = change and change.remark and (" (%s)"):format(change.remark) or ""
  local place = ("%d/%d %s%s%s"):format(self:position(), #self.order, path, name, remark)
  float.set_heading(tab.old, change and place or "")
  float.set_heading(tab.new, subject.hint)
  tab:show_comments(subject.comments and subject.comments:all() or {})
end

---@param index integer In `order`
function Review:go_to(index)
  local row = self.order[index]
  if row then
    vim.api.nvim_win_set_cursor(self.tab.list, { row, 0 })
  end
  self:show(row and self.rows[row].change)
end

---The agent reads the file on disk, so that is where a comment's line must be right.
function Review:follow_comments()
  if self.subject.comments then
    self.subject.comments:follow(function(path)
      local ok, lines = pcall(vim.fn.readfile, self.subject.project:absolute(path))
      return ok and lines or {}
    end)
  end
end

---Stays on the change that is on show. If that is gone, it goes to the one that has taken its place.
function Review:draw()
  if not self:is_open() then
    return
  end
  self:follow_comments()
  local was_at, comments = self:position(), self.subject.comments and self.subject.comments:all() or {}
  local page, rows = review_page.build(self.list, self.seen, comments)
  local order, seen = {}, 0
  for row = 1, #page.lines do
    local change = rows[row] and rows[row].change
    if change and rows[row] ~= rows[row - 1] then
      table.insert(order, row)
      seen = seen + (self.seen[change.id] and 1 or 0)
    end
  end
  self.rows, self.order = rows, order
  local progress = seen > 0 and ("%d of %d seen"):format(seen, #order) or text.count(#order, "change")
  progress = #comments > 0 and ("%s · %s"):format(progress, text.count(#comments, "comment")) or progress
  self.tab:show_list(page, self.subject.title, progress .. " · ? help")
  local at = self:position()
  self:go_to(at > 0 and at or math.min(math.max(was_at, 1), #order))
end

---@param by integer
local function step(by)
  ---@param review remora.Review
  return function(review)
    review:go_to((review:position() + by - 1) % math.max(#review.order, 1) + 1)
  end
end

---@param by integer
local function step_file(by)
  ---@param review remora.Review
  return function(review)
    local paths = review:paths()
    local path = review.change and paths[(vim.fn.index(paths, review.change.path) + by) % #paths + 1]
    for index, row in ipairs(review.order) do
      if review.rows[row].change.path == path then
        return review:go_to(index)
      end
    end
  end
end

---@param key string
local function scroll(key)
  ---@param review remora.Review
  return function(review)
    local win = vim.api.nvim_get_current_win()
    vim.api.nvim_win_call(win == review.tab.list and review.tab.new or win, function()
      vim.cmd.normal({ vim.keycode(key), bang = true, mods = { silent = true, emsg_silent = true } })
    end)
  end
end

---Leaves the review's tab page open.
---@param review remora.Review
local function open_file(review)
  local row, tab = review:row(), review.tab
  local place = row.use or row.comment or row.change
  local file = place and review.subject.project:absolute(place.path)
  if not place or not file or not vim.uv.fs_stat(file) then
    return notice.info("There is no file to open here.")
  end
  local line = place.line or vim.api.nvim_win_get_cursor(tab.new)[1]
  if vim.api.nvim_win_is_valid(tab.origin) then
    vim.api.nvim_set_current_win(tab.origin)
    vim.api.nvim_set_current_win(require("remora.buffer.selection").file_window())
  else
    vim.cmd.tabnew()
  end
  vim.cmd("hide buffer " .. vim.fn.bufadd(file))
  vim.bo.buflisted = true
  vim.fn.cursor(line, row.use and row.use.column or 1)
  notice.info("The review is still open: g<Tab> goes back.")
end

---@param review remora.Review
local function enter(review)
  local row, tab = review:row(), review.tab
  if row.is_more then
    local items = vim.tbl_map(function(use)
      return {
        filename = review.subject.project:absolute(use.path),
        lnum = use.line,
        col = use.column,
        text = use.summary,
      }
    end, review.list.broken)
    vim.fn.setqflist({}, " ", { title = "Remora: broken", items = items })
    notice.info(("The quickfix list has all %d."):format(#items))
  elseif row.change then
    vim.api.nvim_set_current_win(vim.api.nvim_get_current_win() == tab.list and tab.new or tab.list)
  else
    open_file(review)
  end
end

---@param review remora.Review
local function undo(review)
  local take_back = table.remove(review.undos)
  if not take_back then
    return notice.info("Nothing has been taken out in this review.")
  end
  take_back(review)
end

---@param subject remora.ReviewSubject
---@return remora.ReviewKey[]
local function keys_of(subject)
  local keys = vim.list_slice(subject.keys)
  local function help()
    float.help("Review", keys)
  end
  local function close()
    Review.close()
  end
  return vim.list_extend(keys, {
    { "u", "Undo the last revert, drop or edit", undo },
    { "J", "Next change. In the list, j will do", step(1) },
    { "K", "Previous change", step(-1) },
    { "<Tab>", "Next file", step_file(1) },
    { "<S-Tab>", "Previous file", step_file(-1) },
    { "<CR>", "Go into the diff and back, or to a broken line", enter },
    { "<C-d>", "Scroll the diff down", scroll("<C-d>") },
    { "<C-u>", "Scroll the diff up", scroll("<C-u>") },
    { "o", "Open the real file here", open_file },
    { "<C-r>", "Read the changes again", Review.reload },
    { "q", "Close", close },
    { "?", "This help", help },
  })
end

---@param subject remora.ReviewSubject
---@param list remora.ChangeList
local function open_tab(subject, list)
  Review.close()
  local review = setmetatable({ subject = subject, list = list, rows = {}, order = {}, seen = {}, undos = {} }, Review)
  review.unanswered, review.waiting = 0, {}
  local keys = keys_of(subject)

  local last_move
  -- Before a key too: CursorMoved does not fire while keys are typed ahead.
  local function follow_cursor()
    local change = review:is_open() and review:row().change
    if change and change ~= review.change then
      last_move = change
      review:show(change)
    end
  end

  ---A key that has to wait is still for the change that the user had moved to when they pressed it.
  ---@param key remora.ReviewKey
  local function press(key)
    local action = key[3]
    keyboard.start_command()
    follow_cursor()
    local moved_to = last_move
    last_move = nil
    if review.unanswered == 0 then
      return action(review)
    end
    table.insert(review.waiting, function()
      local index = review:position(moved_to)
      if moved_to and index == 0 then
        return
      elseif index ~= review:position() then
        review:go_to(index)
      end
      action(review)
    end)
    if key.opens_text then
      vim.wait(LONGEST_WAIT_MS, function()
        return review.unanswered == 0
      end)
    end
  end
  review.tab = Tab.open(function(buf)
    for _, key in ipairs(keys) do
      vim.keymap.set(key.visual and { "n", "x" } or "n", key[1], function()
        press(key)
      end, { buffer = buf, nowait = true, desc = key[2] })
    end
  end, function()
    if open == review then
      Review.close()
    end
  end)
  vim.api.nvim_create_autocmd("CursorMoved", { buffer = 0, nested = true, callback = follow_cursor })
  open = review
  review:draw()
end

---@param subject remora.ReviewSubject
---@param on_empty? fun() Called instead of opening, if there is nothing at all to show
function Review.open(subject, on_empty)
  buffer.flush(subject.project)
  subject.project:request("changes.list", { source = subject.source }, function(list)
    local has_comments = subject.comments and #subject.comments:all() > 0
    if on_empty and #list.changes + #list.warnings == 0 and not list.hides_seen and not has_comments then
      return on_empty()
    end
    keyboard.at_pause(function()
      open_tab(subject, list)
    end)
  end)
end

return Review
