-- A review's comments. They are kept in a file from the moment that they are written until they have been delivered.
local float = require("remora.editor.float")
local notice = require("remora.editor.notice")
local state_file = require("remora.editor.state_file")
local text = require("remora.editor.text")

---@class remora.Comments
---@field file string
---@field unsaved? remora.Comment[] Held here while the file cannot be written
local Comments = {}
Comments.__index = Comments

---@type table<string, remora.Comments>
local by_key = {}

---@param key string Reviews that give the same key share their comments, in every editor
---@return remora.Comments
function Comments.of(key)
  local file = state_file.path("comments", key) .. ".json"
  by_key[key] = by_key[key] or setmetatable({ file = file }, Comments)
  return by_key[key]
end

---@return remora.Comment[]
function Comments:all()
  return self.unsaved or state_file.read(self.file) or {}
end

---@param comments remora.Comment[]
function Comments:write(comments)
  local ok, problem = state_file.write(self.file, comments)
  self.unsaved = not ok and comments or nil
  if not ok then
    notice.warn("The comments last only until Neovim ends, since they cannot be stored. " .. tostring(problem))
  end
end

---Adds a comment, or replaces the one that has its id. One with no text is deleted.
---@param comment remora.Comment
function Comments:put(comment)
  local all = self:all()
  local index = #all + 1
  for at, other in ipairs(all) do
    index = other.id == comment.id and at or index
  end
  all[index] = comment
  if comment.text == "" then
    table.remove(all, index)
  end
  self:write(all)
end

---Keeps whatever has been written or changed since these were read.
---@param delivered remora.Comment[]
function Comments:remove(delivered)
  self:write(vim.tbl_filter(function(comment)
    return not vim.iter(delivered):any(function(other)
      return vim.deep_equal(comment, other)
    end)
  end, self:all()))
end

---Opens the box for a comment. However the box is closed, what it holds is kept.
---@param about remora.Comment It starts from the text of an earlier comment with this id
---@param on_kept fun()
function Comments:edit(about, on_kept)
  local earlier = vim.iter(self:all()):find(function(other)
    return other.id == about.id
  end)
  local buf, win = float.open({
    title = ("Comment on %s"):format(about.name == about.path and about.place or about.name .. ", " .. about.place),
    hint = "<C-s> or <Esc><CR> keep · empty deletes",
    filetype = "markdown",
    lines = text.lines(earlier and earlier.text or ""),
    height = 4,
    is_editable = true,
  })
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      local written = vim.trim(table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n"))
      self:put(vim.tbl_extend("force", about, { text = text.as_utf8(written) }))
      vim.schedule(on_kept)
    end,
  })
  local close = {
    function()
      float.close(win)
    end,
    "Keep the comment",
  }
  float.map(buf, { ["<CR>"] = close, ["<C-s>"] = close, q = close })
  vim.keymap.set("i", "<C-s>", "<Esc><C-s>", { buffer = buf, remap = true, desc = close[2] })
  vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
  vim.cmd.startinsert({ bang = true })
end

---@param lines string[]
---@param wanted? string
---@return integer? number Of the only line that reads so
function Comments.find_once(lines, wanted)
  local at = vim.fn.index(lines, wanted or vim.NIL) + 1
  return at > 0 and vim.fn.count(lines, wanted) == 1 and at or nil
end

---Moves each comment to where its line now is, since reverts and edits shift lines.
---@param lines_of fun(path: string): string[]
function Comments:follow(lines_of)
  local all, has_moved = self:all(), false
  for _, comment in ipairs(all) do
    local found = comment.anchor and Comments.find_once(lines_of(comment.path), comment.anchor)
    local shift = found and found - comment.line
    if shift and shift ~= 0 then
      local numbers = comment.place:sub(#comment.path + 1):gsub("%d+", function(number)
        return tostring(tonumber(number) + shift)
      end)
      local place = comment.path .. numbers
      comment.id = place .. comment.id:sub(#comment.place + 1)
      comment.line, comment.place, has_moved = comment.line + shift, place, true
    end
  end
  if has_moved then
    self:write(all)
  end
end

---The comments as an agent gets them.
---@param comments remora.Comment[]
---@param prefix string Goes before each path
---@return string
function Comments.format(comments, prefix)
  local parts = {}
  for index, comment in ipairs(comments) do
    local name = comment.name ~= comment.path and (" (%s)"):format(comment.name) or ""
    local quote = comment.quote and "> " .. comment.quote:gsub("\n", "\n> ") .. "\n" or ""
    parts[index] = ("%d. %s%s%s\n%s%s"):format(index, prefix, comment.place, name, quote, comment.text)
  end
  return table.concat(parts, "\n\n")
end

return Comments
