-- An agent's notes, edited as one text with a line of dashes between them. A shared note's line names it.
local Outline = require("remora.buffer.outline")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@param notes remora.Note[]
---@return string
local function separator_for(notes)
  local separator = "---"
  for _, note in ipairs(notes) do
    while note.text:find(separator, 1, true) do
      separator = separator .. "-"
    end
  end
  return separator
end

---@param note remora.Note
---@param separator string
local function heading_of(note, separator)
  return ("%s shared: %s"):format(separator, note.id)
end

---@param notes remora.Note[]
---@param separator string
---@return string[]
local function join(notes, separator)
  local parts = {}
  for index, note in ipairs(notes) do
    if note.shared or index > 1 then
      table.insert(parts, note.shared and heading_of(note, separator) or separator)
    end
    table.insert(parts, note.text)
  end
  -- What is typed at the end is a new private note, and no addition to a shared one.
  if #notes > 0 and notes[#notes].shared then
    vim.list_extend(parts, { separator, "" })
  end
  return text.lines(table.concat(parts, "\n"))
end

---@param lines string[]
---@param separator string
---@param notes remora.Note[]
---@return string[] private
---@return table<string, string> shared By id. A copy of one, under the same heading, counts as private
local function split(lines, separator, notes)
  local ids = {}
  for _, note in ipairs(notes) do
    ids[heading_of(note, separator)] = note.shared and note.id or nil
  end
  local blocks = { {} }
  for _, line in ipairs(lines) do
    if line == separator or vim.startswith(line, separator .. " shared") then
      table.insert(blocks, { id = ids[line] })
    else
      table.insert(blocks[#blocks], line)
    end
  end
  local private, shared = {}, {}
  for _, block in ipairs(blocks) do
    local written = vim.trim(table.concat(block, "\n"))
    if written ~= "" and block.id and not shared[block.id] then
      shared[block.id] = written
    elseif written ~= "" then
      table.insert(private, written)
    end
  end
  return private, shared
end

---The requests that turn `notes` into `texts`. A note whose text is still there is left as it is.
---Only the text under its own heading goes into a shared note, so that nothing private can slip into a file.
---@param agent_id string
---@param notes remora.Note[]
---@param texts string[]
---@param shared table<string, string>
---@return {method: string, params: table, replaces?: remora.Note}[]
local function plan(agent_id, notes, texts, shared)
  local gone, steps = {}, {}
  for _, note in ipairs(notes) do
    local index = vim.fn.index(texts, vim.trim(note.text))
    if note.shared then
      local written = shared[note.id]
      local step = {
        method = written and "note.edit" or "note.delete",
        params = { note_id = note.id, text = written, old_text = note.text },
        replaces = note,
      }
      table.insert(steps, written ~= vim.trim(note.text) and step or nil)
    elseif index >= 0 then
      table.remove(texts, index + 1)
    else
      table.insert(gone, note)
    end
  end
  for index = 1, math.max(#gone, #texts) do
    local note, written = gone[index], texts[index]
    table.insert(steps, {
      method = note and (written and "note.edit" or "note.delete") or "note.add",
      params = note and { note_id = note.id, text = written, old_text = note.text }
        or { agent_id = agent_id, text = written },
      replaces = note,
    })
  end
  return steps
end

---Sends one step. If the project's data has been replaced meanwhile, its ids are unknown, so the text is added by name.
---So it is if somebody else has changed or deleted the note, and then both texts stay.
---@param selected remora.Selection
---@param step {method: string, params: table, replaces?: remora.Note}
---@param on_stored fun(stored: table)
---@param on_failure fun(failure: remora.Failure)
local function send(selected, step, on_stored, on_failure)
  local project, agent = selected.state.project, selected.agent
  project:request(step.method, step.params, on_stored, function(failure)
    if not vim.list_contains({ "unknown_note", "unknown_agent", "note_changed" }, failure.code) then
      return on_failure(failure)
    end
    local has_changed = failure.code == "note_changed"
    if not step.params.text then
      if has_changed then
        notice.warn("A note has changed meanwhile, so it is not deleted.")
      end
      return on_stored({})
    elseif has_changed or step.replaces and step.replaces.shared then
      notice.warn(
        ("A note has %s meanwhile. Your text is a new private note."):format(has_changed and "changed" or "gone")
      )
    end
    local selector = Outline.selector_of(agent)
    project:request("note.add", { agent_id = selector, text = step.params.text }, on_stored, on_failure)
  end)
end

---@param selected remora.Selection
---@param notes remora.Note[]
local function open_editor(selected, notes)
  local name = ("remora://notes/%s"):format(selected.agent.id)
  local existing = vim.iter(vim.api.nvim_list_wins()):find(function(win)
    return vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(win)) == name
  end)
  if existing then
    return vim.api.nvim_set_current_win(existing)
  end
  local separator = separator_for(notes)
  local buf = float.open({
    title = "Notes of " .. selected.agent.qualified_name,
    hint = separator .. " between notes · :wq save",
    filetype = "markdown",
    lines = join(notes, separator),
    height = 10,
    is_editable = true,
  })
  float.name(buf, name)
  vim.bo[buf].buftype, vim.bo[buf].modified = "acwrite", false

  ---@type string[]?
  local unsent
  local pending = 0

  -- A second :w waits for the first, whose new notes have no ids yet.
  local function store()
    if pending > 0 or not unsent then
      return
    end
    local lines = unsent
    unsent = nil
    local steps = plan(selected.agent.id, notes, split(lines, separator, notes))
    pending = #steps
    for _, step in ipairs(steps) do
      send(selected, step, function(stored)
        notes = vim.tbl_filter(function(note)
          return note ~= step.replaces
        end, notes)
        table.insert(notes, stored.id and stored or nil)
        pending = pending - 1
        store()
      end, function(failure)
        pending = pending - 1
        vim.fn.setreg('"', unsent or lines, "l")
        notice.error('The notes are not saved; their text is in the register ". ' .. failure.message)
        if vim.api.nvim_buf_is_loaded(buf) then
          vim.bo[buf].modified = true
        end
      end)
    end
  end

  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buf,
    callback = function()
      unsent, vim.bo[buf].modified = vim.api.nvim_buf_get_lines(buf, 0, -1, false), false
      store()
    end,
  })
  vim.keymap.set("n", "q", "<Cmd>xit<CR>", { buffer = buf, nowait = true, desc = "Save and close" })
end

function M.edit()
  selection.resolve(nil, function(selected)
    selected.state.project:request("note.list", { agent_id = selected.agent.id }, function(result)
      if result.skipped then
        notice.warn(result.skipped[1])
      end
      keyboard.at_pause(function()
        open_editor(selected, result.notes)
      end)
    end)
  end)
end

return M
