-- Keeps the host's copy of each buffer, and each buffer's outline, up to date.
local Outline = require("remora.buffer.outline")
local bridge = require("remora.host.bridge")
local config = require("remora.editor.config")
local events = require("remora.editor.events")
local roots = require("remora.host.root")
local text = require("remora.editor.text")
local timer = require("remora.editor.timer")

local MAX_BYTES = 2 * 1024 * 1024
local SYNC_MILLISECONDS = 200

---@class remora.Buffer
---@field buf integer
---@field path string Absolute, with symlinks resolved
---@field project remora.Project
---@field outline? remora.Outline
---@field skipped? string Why it has no agents
---@field is_plain? boolean No grammar reads it, so its only agent is the file
---@field sent? integer The version that the host has
---@field is_sent_clean? boolean The host takes it to have no unsaved changes
---@field placed? integer The version that the outline was made from

local M = {}

---@type table<integer, remora.Buffer>
M.attached = {}

---@param project remora.Project
---@return fun(): remora.Buffer?
function M.of_project(project)
  local buf, state
  return function()
    repeat
      buf, state = next(M.attached, buf)
    until not state or state.project == project
    return state
  end
end

---@param project remora.Project
---@param path string
---@return remora.Buffer?
function M.find(project, path)
  local absolute = project:absolute(path)
  for state in M.of_project(project) do
    if state.path == absolute then
      return state
    end
  end
end

---@param buf integer
function M.is_file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return vim.bo[buf].buftype == "" and vim.startswith(name, "/") and vim.fn.isdirectory(name) == 0
end

---@param state remora.Buffer
---@return integer
function M.version(state)
  return vim.api.nvim_buf_get_changedtick(state.buf)
end

---The buffer as the host takes it.
---@param state remora.Buffer
function M.snapshot(state)
  local lines = vim.api.nvim_buf_get_lines(state.buf, 0, -1, false)
  table.insert(lines, "")
  local modified = vim.bo[state.buf].modified
  return { path = state.path, version = M.version(state), text = table.concat(lines, "\n"), modified = modified }
end

---@param state remora.Buffer
---@param agents remora.Agent[]
---@param skipped? string
local function place(state, agents, skipped)
  local had_agents = state.outline ~= nil
  state.outline = agents[1] and Outline.new(agents, state.buf)
  state.skipped = not agents[1] and (skipped or "the host found none") or nil
  state.placed = M.version(state)
  if state.outline and not had_agents then
    events.announce("buffer_gained_agents", state)
    events.emit("Attached", { root = state.project.root, buf = state.buf })
  elseif had_agents and not state.outline then
    Outline.clear(state.buf)
    events.announce("buffer_lost_agents", state)
  end
  events.announce("buffer_placed", state)
end

---Sends the buffer's text, if the host is there, and places the agents that come back.
---@param state remora.Buffer
---@param done? fun(outline?: remora.Outline) Gets the outline of the text that was sent, even if the user has typed on
function M.sync(state, done)
  done = done or function() end
  if state.project.state ~= "ready" or M.attached[state.buf] ~= state then
    return done()
  end
  local is_too_big = vim.api.nvim_buf_get_offset(state.buf, vim.api.nvim_buf_line_count(state.buf)) > MAX_BYTES
  local snapshot = not is_too_big and M.snapshot(state)
  if not snapshot or text.first_invalid(snapshot.text) then
    if state.sent then
      state.sent = nil
      state.project:inform("buffer.close", { path = state.path })
    end
    place(state, {}, snapshot and "it holds bytes that are not text" or "it is over 2 MiB")
    return done()
  end
  state.sent, state.is_sent_clean = snapshot.version, not snapshot.modified
  local function on_answer(result)
    if M.attached[state.buf] == state and M.version(state) == snapshot.version then
      state.is_plain = result.plain
      place(state, result.agents, result.skipped)
      return done(state.outline)
    end
    done(result.agents[1] and Outline.new(result.agents))
  end
  state.project:request("buffer.update", snapshot, on_answer, function(failure)
    if failure.code == "disconnected" then
      return done()
    end
    on_answer({ agents = {}, skipped = failure.message })
  end)
end

---Sends whatever text of a project the host lacks. A request made next is handled after it.
---@param project remora.Project
function M.flush(project)
  for state in M.of_project(project) do
    if not state.skipped and state.sent ~= M.version(state) then
      M.sync(state)
    end
  end
end

local flush_soon = timer.debounce(SYNC_MILLISECONDS, function()
  for _, project in pairs(bridge.projects) do
    M.flush(project)
  end
end)

---Reads the file again if it changed on disk and the buffer has nothing to lose.
---@param state remora.Buffer
function M.reload(state)
  local options = vim.bo[state.buf]
  if M.attached[state.buf] ~= state or options.modified or not vim.uv.fs_stat(state.path) then
    return
  end
  -- Without 'autoread', :checktime would stop the editor with a question.
  local lends_autoread = not options.autoread and not (options.autoread == nil and vim.go.autoread)
  if lends_autoread then
    options.autoread = true
  end
  vim.cmd.checktime({ tostring(state.buf), mods = { silent = true, emsg_silent = true } })
  if lends_autoread then
    vim.api.nvim_buf_call(state.buf, function()
      vim.cmd("set autoread<")
    end)
  end
end

---@param buf integer
local function detach(buf)
  local state = M.attached[buf]
  if not state then
    return
  end
  M.attached[buf] = nil
  state.project:inform("buffer.close", { path = state.path })
  Outline.clear(buf)
  events.announce("buffer_detached", state)
end

---When the working directory is moved, a buffer keeps its old full name, but its short name leads to the new place.
---@param buf integer
---@return string
function M.path_of(buf)
  local full, short = vim.api.nvim_buf_get_name(buf), vim.fn.fnamemodify(vim.fn.bufname(buf), ":p")
  local has_moved = not vim.uv.fs_stat(vim.fs.dirname(full)) and vim.uv.fs_stat(short)
  return roots.real(has_moved and short or full)
end

---Hands the buffers of a project whose folder was moved to the project in the new place.
---@param project remora.Project
function M.follow_move(project)
  for _, state in ipairs(vim.tbl_values(M.attached)) do
    local path = M.path_of(state.buf)
    if state.project == project and path ~= state.path and vim.uv.fs_stat(path) then
      detach(state.buf)
      M.attach(state.buf, true)
    end
  end
end

---@param state remora.Buffer
local function on_saved(state)
  if state.project.state ~= "ready" then
    return state.project:connect()
  end
  M.sync(state)
  if config.options.auto.notify_on_save and not state.skipped then
    state.project:inform("buffer.changed", { path = state.path })
  end
end

local function on_focus()
  if not config.options.auto.refresh_on_focus then
    return
  end
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local state = M.attached[vim.api.nvim_win_get_buf(win)]
    if state and state.outline then
      M.reload(state)
      M.sync(state)
    end
  end
end

local group = vim.api.nvim_create_augroup("remora.buffer", {})
vim.api.nvim_create_autocmd("FocusGained", { group = group, nested = true, callback = on_focus })
vim.api.nvim_create_autocmd({ "BufWritePost", "BufUnload", "BufFilePost" }, {
  group = group,
  callback = function(event)
    local state = M.attached[event.buf]
    if state and event.event == "BufWritePost" then
      on_saved(state)
    elseif state then
      detach(event.buf)
      -- It may have a new name, or be read again by :edit.
      vim.schedule(function()
        M.attach(event.buf)
      end)
    end
  end,
})

---@param buf integer
---@param is_asked? boolean The user ran a command here, so a host may start even without `auto_connect`
---@return remora.Buffer? state
---@return string? why_not
function M.attach(buf, is_asked)
  if M.attached[buf] then
    return M.attached[buf]
  elseif vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) == "" then
    return nil, "This buffer is not a file yet. Name it with :file NAME. It need not be saved."
  elseif not vim.api.nvim_buf_is_loaded(buf) or not M.is_file(buf) then
    return nil, "This buffer is not a file."
  elseif vim.b[buf].remora_disable then
    return nil, "b:remora_disable is set here."
  end
  local path = M.path_of(buf)
  local root, why_not = roots.find(vim.fs.dirname(path), vim.tbl_keys(bridge.projects))
  if not root then
    return nil, why_not
  elseif not (is_asked or config.options.auto_connect or bridge.projects[root]) then
    return nil, "Not connected. Run :RemoraConnect."
  end

  local state = { buf = buf, path = path, project = bridge.project(root) }
  M.attached[buf] = state
  local flush_now = vim.schedule_wrap(function()
    M.flush(state.project)
  end)
  local function on_change()
    -- Until the host hears of the first change, it lets other clients write the file.
    if state.is_sent_clean then
      state.is_sent_clean = false
      flush_now()
    end
    flush_soon()
    return M.attached[buf] ~= state
  end
  vim.api.nvim_buf_attach(buf, false, { on_lines = on_change, on_changedtick = on_change, on_reload = flush_now })
  events.announce("buffer_attached", state)
  if not state.project.problem then
    state.project:connect()
  end
  M.sync(state)
  return state
end

return M
