-- What can be done with changes that are already made: marking them seen, reverting them and commenting on them.
local Comments = require("remora.actions.comments")
local buffer = require("remora.buffer")
local notice = require("remora.editor.notice")
local proposals = require("remora.actions.proposal")
local text = require("remora.editor.text")

local MAX_QUOTED_LINES = 5

local M = {}

---Tells the host what is seen, which the next round then leaves out. Until then a mark can be taken off again.
---@param review remora.Review
function M.end_round(review)
  local ids = vim.tbl_keys(review.seen)
  if #ids > 0 then
    review.seen = {}
    review.subject.project:request("changes.see", { source = review.subject.source, ids = ids })
  end
end

---@param review remora.Review
local function toggle_seen(review)
  local change = review:row().change
  if not change then
    return
  end
  review.seen[change.id] = not review.seen[change.id] or nil
  review:draw()
  local at, count = review:position(), #review.order
  for offset = 1, review.seen[change.id] and count - 1 or 0 do
    local index = (at + offset - 1) % count + 1
    if not review.seen[review.rows[review.order[index]].change.id] then
      return review:go_to(index)
    end
  end
end

---@param review remora.Review
local function see_all(review)
  for _, change in ipairs(review.list.changes) do
    review.seen[change.id] = true
  end
  review:draw()
end

---@param review remora.Review
local function forget_seen(review)
  review.seen = {}
  review:request("changes.forget", { source = review.subject.source }, function()
    review:reload()
  end)
end

---A buffer of a file that is gone would bring it back at the next :wall or :w.
---@param project remora.Project
---@param applied remora.Applied
local function close_removed(project, applied)
  for _, file in ipairs(applied.files) do
    local state = buffer.find(project, file.path)
    if state and not vim.bo[state.buf].modified and not vim.uv.fs_stat(state.path) then
      for _, win in ipairs(vim.fn.win_findbuf(state.buf)) do
        vim.api.nvim_win_call(win, function()
          vim.cmd("silent! enew")
        end)
      end
      pcall(vim.api.nvim_buf_delete, state.buf, {})
    end
  end
end

---@param whole_file boolean
local function revert(whole_file)
  ---@param review remora.Review
  return function(review)
    local change, project = review:row().change, review.subject.project
    if not change then
      return
    end
    review:request("changes.revert", { source = review.subject.source, ids = review:ids(whole_file) }, function(applied)
      close_removed(project, applied)
      local said = { ("Reverted %s. u takes that back."):format(whole_file and change.path or change.name) }
      for _, file in ipairs(applied.files) do
        table.insert(said, not file.saved and file.path .. " has unsaved changes, so it was not saved." or nil)
      end
      notice.info(table.concat(vim.list_extend(said, applied.notices), " "))
      table.insert(review.undos, function()
        review:request("proposal.undo", { proposal_id = applied.proposal_id }, function(undone)
          close_removed(project, undone)
          proposals.report(project, "Undone", undone)
          review:reload()
        end)
      end)
      review:reload()
    end)
  end
end

---In the list, a comment is about the whole change. In the diff, it is about the line or the selection.
---@param review remora.Review
---@param change remora.Change
---@return remora.Comment
local function new_comment(review, change)
  local win, tab = vim.api.nvim_get_current_win(), review.tab
  local first, last = unpack(change.node_type ~= "file" and change.lines or {})
  local name, quote = change.change == "removed" and change.name .. ", removed" or change.name, nil
  if win ~= tab.list then
    local from, to = math.min(vim.fn.line("v"), vim.fn.line(".")), math.max(vim.fn.line("v"), vim.fn.line("."))
    quote = table.concat(vim.fn.getline(from, math.min(to, from + MAX_QUOTED_LINES - 1)) --[[@as string[] ]], "\n")
    if win == tab.old then
      name = change.name .. ", as it was"
    else
      name = first and (to < first or from > last) and change.path or name
      first, last = from, to
    end
  end
  local lines = not first and "" or first == last and ":" .. first or (":%d-%d"):format(first, last)
  local place = change.path .. lines
  local id = table.concat({ place, name, quote }, "\n")
  local about = { id = id, path = change.path, name = name, place = place, line = first, quote = quote, text = "" }
  local file = text.lines(review:file(change.path).text)
  about.anchor = first and Comments.find_once(file, file[first]) and file[first]
  return about
end

---@param use {path: string, line: integer, summary: string}
---@return remora.Comment
local function comment_on_use(use)
  local place = ("%s:%d"):format(use.path, use.line)
  return { id = place, path = use.path, name = use.path, place = place, line = use.line, quote = use.summary, text = "" }
end

---@param review remora.Review
local function comment(review)
  local row = review:row()
  local about = row.comment or row.change and new_comment(review, row.change) or row.use and comment_on_use(row.use)
  if vim.fn.mode() ~= "n" then
    vim.cmd.normal({ vim.keycode("<Esc>"), bang = true })
  end
  if about then
    local comments = assert(review.subject.comments)
    comments:edit(about, function()
      local is_kept = vim.iter(comments:all()):any(function(other)
        return other.id == about.id
      end)
      if row.change and is_kept then
        review.seen[row.change.id] = true
      end
      review:draw()
    end)
  end
end

---@param deliver fun(comments: remora.Comment[], on_delivered: fun()) Where the comments go
---@param description string What the help says of that
---@return remora.ReviewKey[]
function M.with(deliver, description)
  ---@param review remora.Review
  local function send(review)
    local comments = assert(review.subject.comments)
    review:follow_comments()
    local all = comments:all()
    if #all == 0 then
      return notice.info("There is no comment yet. c writes one.")
    end
    deliver(all, function()
      comments:remove(all)
      M.end_round(review)
      review:reload()
    end)
  end

  return {
    { "s", "Mark as seen, or not. The next round leaves out what is seen", toggle_seen },
    { "S", "Mark all as seen", see_all },
    { "H", "Show again what you have seen", forget_seen },
    { "r", "Revert this change alone", revert(false) },
    { "R", "Revert this file", revert(true) },
    { "c", "Comment on this change, or in the diff on these lines", comment, visual = true, opens_text = true },
    { "p", description, send },
  }
end

return M
