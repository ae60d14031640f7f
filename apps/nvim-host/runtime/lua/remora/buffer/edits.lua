-- Applies the host's edits to buffers, touching as little as it can, so that cursor, marks and folds stay.
local buffer = require("remora.buffer")
local events = require("remora.editor.events")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
require("remora.editor.highlights")

local FLASH_MILLISECONDS = 1200

local namespace = vim.api.nvim_create_namespace("remora.edits")

local M = {}

---@param byte? integer
local function is_continuation(byte)
  return byte ~= nil and byte >= 128 and byte < 192
end

---Replaces only the characters that differ.
---@param buf integer
---@param row integer
---@param old string
---@param new string
local function change_line(buf, row, old, new)
  local shorter, head, tail = math.min(#old, #new), 0, 0
  while head < shorter and old:byte(head + 1) == new:byte(head + 1) do
    head = head + 1
  end
  while head > 0 and is_continuation(old:byte(head + 1)) do
    head = head - 1
  end
  while tail < shorter - head and old:byte(-tail - 1) == new:byte(-tail - 1) do
    tail = tail + 1
  end
  while tail > 0 and is_continuation(old:byte(-tail)) do
    tail = tail - 1
  end
  if old ~= new then
    vim.api.nvim_buf_set_text(buf, row, head, row, #old - tail, { new:sub(head + 1, #new - tail) })
  end
end

---@param buf integer
---@param first integer
---@param last integer
---@return table<string, integer[]>
local function marks_in(buf, first, last)
  local found = {}
  for _, mark in ipairs(vim.list_extend(vim.fn.getmarklist(buf), vim.fn.getmarklist())) do
    local its_buf, line, column = unpack(mark.pos)
    if its_buf == buf and line >= first and line <= last and mark.mark:find("^'%a$") then
      found[mark.mark:sub(2)] = { line, math.max(column - 1, 0) }
    end
  end
  return found
end

---@param buf integer
---@param edit remora.LineEdit
local function apply_edit(buf, edit)
  local row, paired = edit.start_line - 1, math.min(edit.count, #edit.lines)
  if edit.count ~= #edit.lines then
    vim.api.nvim_buf_set_lines(buf, row + paired, row + edit.count, false, vim.list_slice(edit.lines, paired + 1))
  end
  local marks = marks_in(buf, row + 1, row + paired)
  for index, old in ipairs(vim.api.nvim_buf_get_lines(buf, row, row + paired, false)) do
    change_line(buf, row + index - 1, old, edit.lines[index])
  end
  -- Neovim 0.10 drops the marks of a line whose text is set.
  for name, position in pairs(marks) do
    vim.api.nvim_buf_set_mark(buf, name, position[1], position[2], {})
  end
  if #edit.lines == 0 then
    return
  end
  local last = { end_row = row + #edit.lines - 1, end_col = #edit.lines[#edit.lines], strict = false }
  local flash =
    vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, vim.tbl_extend("error", last, { hl_group = "RemoraChanged" }))
  vim.defer_fn(function()
    if vim.api.nvim_buf_is_loaded(buf) then
      vim.api.nvim_buf_del_extmark(buf, namespace, flash)
    end
  end, FLASH_MILLISECONDS)
end

---@param buf integer
local function break_undo(buf)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---@param state remora.Buffer
---@return boolean is_saved
function M.save(state)
  local ok, problem = true, nil
  vim.api.nvim_buf_call(state.buf, function()
    -- A buffer that was never saved may lack its folder too.
    ok, problem = pcall(vim.api.nvim_command, "silent update ++p")
  end)
  if not ok then
    notice.error(("%s is not saved. %s"):format(state.path, tostring(problem):match("E%d+:.*") or problem))
  end
  return ok
end

---@param state remora.Buffer
---@param edits remora.LineEdit[]
local function apply_to(state, edits)
  local last_first = vim.list_slice(edits)
  table.sort(last_first, function(a, b)
    return a.start_line > b.start_line or a.start_line == b.start_line and a.count > b.count
  end)
  break_undo(state.buf)
  for _, edit in ipairs(last_first) do
    apply_edit(state.buf, edit)
  end
  break_undo(state.buf)
  -- Insert mode records the line for undo only as it starts, so it has to start anew.
  if state.buf == vim.api.nvim_get_current_buf() and vim.api.nvim_get_mode().mode == "i" then
    vim.api.nvim_feedkeys(vim.keycode("<C-g>u"), "in", false)
  end
end

---Answers `editor.apply`: all the files, or none if any has moved on or is in the middle of a command.
---@param project remora.Project
---@param files {path: string, version: integer, edits: remora.LineEdit[], save: boolean}[]
function M.apply(project, files)
  local states, is_current = {}, true
  for _, file in ipairs(files) do
    local state = buffer.find(project, file.path)
    if state and keyboard.may_change(state.buf) then
      buffer.reload(state)
      if not vim.bo[state.buf].modifiable then
        error(("The buffer of %s is not 'modifiable'."):format(file.path), 0)
      end
      is_current = is_current and buffer.version(state) == file.version
    else
      is_current = false
    end
    states[file] = state
  end

  for _, file in ipairs(is_current and files or {}) do
    apply_to(states[file], file.edits)
  end
  local buffers = {}
  for file, state in pairs(states) do
    if is_current and file.save then
      M.save(state)
    end
    table.insert(buffers, vim.tbl_extend("force", buffer.snapshot(state), { path = file.path }))
  end
  -- After the answer, so that the host reads the two in order.
  vim.schedule(function()
    buffer.flush(project)
    for _, state in pairs(is_current and states or {}) do
      events.emit("Applied", { root = project.root, buf = state.buf })
    end
  end)
  return { applied = is_current, buffers = buffers }
end

return M
