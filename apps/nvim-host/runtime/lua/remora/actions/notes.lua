-- An agent's notes, edited as one text with a line of dashes between them.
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

---@param lines string[]
---@param separator string
---@return string[]
local function split(lines, separator)
  local blocks = { {} }
  for _, line in ipairs(lines) do
    if line == separator then
      table.insert(blocks, {})
    else
      table.insert(blocks[#blocks], line)
    end
  end
  return vim
    .iter(blocks)
    :map(function(block)
      local written = vim.trim(table.concat(block, "\n"))
      return written ~= "" and written or nil
    end)
    :totable()
end

---The requests that turn `notes` into `texts`. A note whose text is still there is left as it is.
---@param agent_id string
---@param notes remora.Note[]
---@param texts string[]
---@return {method: string, params: table, replaces?: remora.Note}[]
local function plan(agent_id, notes, texts)
  local gone, steps = {}, {}
  for _, note in ipairs(notes) do
    local index = vim.fn.index(texts, vim.trim(note.text))
    if index >= 0 then
      table.remove(texts, index + 1)
    else
      table.insert(gone, note)
    end
  end
  for index = 1, math.max(#gone, #texts) do
    local note, written = gone[index], texts[index]
    table.insert(steps, {
      method = note and (written and "note.edit" or "note.delete") or "note.add",
      params = { note_id = note and note.id, agent_id = not note and agent_id or nil, text = written },
      replaces = note,
    })
  end
  return steps
end

---Sends one step. If the project's data has been replaced meanwhile, its ids are unknown, so the text is added by name.
---@param selected remora.Selection
---@param step {method: string, params: table}
---@param on_stored fun(stored: table)
---@param on_failure fun(failure: remora.Failure)
local function send(selected, step, on_stored, on_failure)
  local project, agent = selected.state.project, selected.agent
  project:request(step.method, step.params, on_stored, function(failure)
    if failure.code ~= "unknown_note" and failure.code ~= "unknown_agent" then
      return on_failure(failure)
    elseif not step.params.text then
      return on_stored({})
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
  local joined = vim
    .iter(notes)
    :map(function(note)
      return note.text
    end)
    :join("\n" .. separator .. "\n")
  local buf = float.open({
    title = "Notes of " .. selected.agent.qualified_name,
    hint = separator .. " between notes · :wq save",
    filetype = "markdown",
    lines = text.lines(joined),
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
    local steps = plan(selected.agent.id, notes, split(lines, separator))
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
      keyboard.at_pause(function()
        open_editor(selected, result.notes)
      end)
    end)
  end)
end

return M
