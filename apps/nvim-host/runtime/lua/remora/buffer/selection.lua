-- Which agent is selected: the one under the cursor, in the last window that showed a file.
local bridge = require("remora.host.bridge")
local buffer = require("remora.buffer")
local events = require("remora.editor.events")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")

---@class remora.Selection
---@field state remora.Buffer
---@field agent remora.Agent

local M = {}

---@type remora.Selection?
M.current = nil

---@type integer?
local last_window

---A parent can share its line with a child. Chosen by a command, it stays selected until the cursor moves.
---@type {buf: integer, agent_id: string, cursor: integer[]}?
local pin

---The window that commands act on. Remora's own windows stand for the one that the user came from.
---@return integer
function M.window()
  return vim.b.remora_window and M.file_window() or vim.api.nvim_get_current_win()
end

---The window in which to show a file: not the quickfix list's, say, if there is a better one.
---@return integer
function M.file_window()
  local win = vim.api.nvim_get_current_win()
  if vim.bo.buftype == "" then
    return win
  end
  local windows = vim.tbl_filter(function(other)
    return vim.bo[vim.api.nvim_win_get_buf(other)].buftype == ""
  end, vim.api.nvim_tabpage_list_wins(0))
  return vim.list_contains(windows, last_window) and last_window or windows[1] or win
end

---@param buf integer
---@param cursor integer[]
---@return string?
local function pinned_id(buf, cursor)
  return pin and pin.buf == buf and pin.cursor[1] == cursor[1] and pin.cursor[2] == cursor[2] and pin.agent_id or nil
end

---@param selected? remora.Selection
local function set(selected)
  local previous = M.current
  M.current = selected
  if (previous and previous.agent.id) ~= (selected and selected.agent.id) then
    local agent = selected and selected.agent
    events.emit("Selected", { root = selected and selected.state.project.root, agent = agent })
  end
end

---Runs on every cursor move.
---@param win integer
local function update(win)
  local buf = vim.api.nvim_win_get_buf(win)
  local state = buffer.attached[buf]
  if not state and not buffer.is_file(buf) then
    return
  end
  last_window = win
  if not (state and state.outline) then
    vim.b[buf].remora_agent = nil
    return set(nil)
  end
  local cursor = vim.api.nvim_win_get_cursor(win)
  local agent = state.outline:get(pinned_id(buf, cursor))
  if not agent then
    pin, agent = nil, state.outline:at(cursor[1], cursor[2])
  end
  if not M.current or M.current.agent ~= agent then
    vim.b[buf].remora_agent = agent.qualified_name
    set({ state = state, agent = agent })
  end
end

---The selection as the marks have it, also in a mapping or a macro, where CursorMoved has not fired yet.
---@return remora.Selection?
function M.now()
  local win = M.window()
  update(win)
  return M.current and M.current.state.buf == vim.api.nvim_win_get_buf(win) and M.current or nil
end

---Selects an agent at the cursor of the current window, even if it is not the innermost.
---@param agent_id string
function M.pin(agent_id)
  pin = { buf = vim.api.nvim_get_current_buf(), agent_id = agent_id, cursor = vim.api.nvim_win_get_cursor(0) }
  update(vim.api.nvim_get_current_win())
end

---Selects again from a buffer's new outline, if the selection follows that buffer.
---@param state remora.Buffer
---@return boolean is_followed
function M.on_placed(state)
  local has_last_window = last_window and vim.api.nvim_win_is_valid(last_window)
  local win = not buffer.is_file(0) and has_last_window and last_window or M.window()
  local is_followed = vim.api.nvim_win_get_buf(win) == state.buf
  if is_followed then
    update(win)
  end
  return is_followed
end

---@param state remora.Buffer
function M.on_detached(state)
  vim.b[state.buf].remora_agent = nil
  if M.current and M.current.state == state then
    set(nil)
  end
end

---@param state remora.Buffer
---@return string
function M.why_no_agents(state)
  return state.skipped and ("This file has no agents: %s"):format(state.skipped)
    or state.project.state == "down" and (state.project.problem or "The host went away.")
    or "Connecting…"
end

---Finds the agent that a command is meant for: the one at the cursor now, in the text as it is now.
---@param lines? remora.Range Chooses the agent around these lines instead
---@param on_agent fun(selected: remora.Selection)
---@param on_none? fun(why: string) By default, the user is told
function M.resolve(lines, on_agent, on_none)
  keyboard.start_command()
  on_none = on_none or notice.warn
  local win = M.window()
  local state, why_not = buffer.attach(vim.api.nvim_win_get_buf(win), true)
  if not state then
    return on_none(assert(why_not))
  end
  local cursor = vim.api.nvim_win_get_cursor(win)
  local pinned = pinned_id(state.buf, cursor)

  ---@param outline? remora.Outline
  local function choose(outline)
    if not outline then
      return on_none(M.why_no_agents(state))
    end
    local agent = lines and outline:around(lines) or outline:get(pinned) or outline:at(cursor[1], cursor[2])
    on_agent({ state = state, agent = agent })
  end

  state.project:when_ready(function()
    if state.outline and state.placed == buffer.version(state) then
      return choose(state.outline)
    end
    buffer.sync(state, choose)
  end, function(failure)
    on_none(failure.message)
  end)
end

---The project that a command is meant for: the current file's, else the last one's, else the working directory's.
---If there is none, the user is told why.
---@return remora.Project?
function M.project()
  keyboard.start_command()
  local buf = vim.api.nvim_win_get_buf(M.window())
  local state, why_not = buffer.attach(buf, true)
  if state then
    return state.project
  elseif buffer.is_file(buf) then
    return notice.warn(assert(why_not))
  end
  return M.current and M.current.state.project or bridge.for_folder(vim.fn.getcwd())
end

vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "BufEnter", "WinEnter" }, {
  group = vim.api.nvim_create_augroup("remora.selection", {}),
  callback = function()
    update(vim.api.nvim_get_current_win())
  end,
})

return M
