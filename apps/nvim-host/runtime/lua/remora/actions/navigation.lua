-- Moving the cursor is selecting. Within a file, no motion here waits for the host.
local buffer = require("remora.buffer")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")

local M = {}

local FUNCTIONS = { ["function"] = true, method = true }
local CLASSES = { class = true, interface = true, type = true, struct = true, enum = true, trait = true, impl = true }

---@alias remora.Kind "function"|"class"|"mail"

---@param agent remora.Agent
---@param kind remora.Kind
local function is_of_kind(agent, kind)
  if kind == "mail" then
    return agent.unread > 0
  end
  return (kind == "function" and FUNCTIONS or CLASSES)[agent.node_type]
end

---@param line integer
---@param column? integer By default, the first that is not blank
local function move(line, column)
  line = math.min(line, vim.api.nvim_buf_line_count(0))
  vim.api.nvim_win_set_cursor(0, { line, column or math.max(vim.fn.match(vim.fn.getline(line), "\\S"), 0) })
  if vim.fn.foldclosed(line) ~= -1 then
    vim.cmd.normal({ "zv", bang = true })
  end
end

local function remember_position()
  vim.api.nvim_set_current_win(selection.file_window())
  vim.cmd.normal({ "m'", bang = true })
end

---@param state remora.Buffer
---@param agent remora.Agent
local function go_to(state, agent)
  remember_position()
  if vim.api.nvim_get_current_buf() == state.buf and state.outline then
    move(state.outline:position(agent))
    selection.pin(agent.id)
  end
end

---Opens a file of the project, in the window that the user works in, and selects an agent there.
---@param project remora.Project
---@param path string
---@param line integer
---@param agent_id? string By default, the innermost one on that line
function M.open(project, path, line, agent_id)
  remember_position()
  local state = buffer.find(project, path)
  local buf = state and state.buf or vim.fn.bufadd(vim.fn.fnamemodify(project:absolute(path), ":."))
  vim.bo[buf].buflisted = true
  local ok, problem =
    pcall(vim.cmd[vim.b.remora_window and "sbuffer" or "buffer"], { buf, mods = { keepjumps = true } })
  if not ok then
    return notice.error(tostring(problem):match("E%d+:.*") or tostring(problem))
  end
  move(line)
  if agent_id then
    selection.pin(agent_id)
  end
end

---Motions use the marks as they stand, so that they work after an operator and in a macro.
---@param act fun(state: remora.Buffer, outline: remora.Outline, agent: remora.Agent)
local function with_selected(act)
  local function run(selected)
    if selected.state.outline then
      act(selected.state, selected.state.outline, selected.agent)
    end
  end
  local selected = selection.now()
  if selected then
    return run(selected)
  end
  selection.resolve(nil, function(resolved)
    if keyboard.is_in_normal_mode() then
      run(resolved)
    end
  end)
end

function M.go_to_parent()
  local count = vim.v.count1
  with_selected(function(state, outline, agent)
    local target = agent
    for _ = 1, count do
      target = outline:get(target.parent_id) or target
    end
    if target ~= agent then
      go_to(state, target)
    end
  end)
end

function M.go_to_first_child()
  with_selected(function(state, outline, agent)
    local child = outline:children(agent)[1]
    if not child then
      return notice.info(agent.name .. " has no children.")
    end
    go_to(state, child)
  end)
end

---Goes on to the mail of the next or previous file, and round the project.
---@param state remora.Buffer
---@param step 1|-1
local function go_to_mail_elsewhere(state, step)
  state.project:request("swarm.find", { unread = true, limit = 10000 }, function(found)
    local function is_before(a, b)
      return a.file_path < b.file_path or a.file_path == b.file_path and a.name_line < b.name_line
    end
    table.sort(found.agents, is_before)
    local agents = step == 1 and found.agents or vim.iter(found.agents):rev():totable()
    local target = vim.iter(agents):find(function(agent)
      local path = state.project:absolute(agent.file_path)
      return step == 1 and path > state.path or step == -1 and path < state.path
    end) or agents[1]
    if not target then
      return notice.info("No agent has unread mail.")
    end
    -- A jump that comes late must not carry the user's typing into another file.
    if keyboard.is_in_normal_mode() then
      M.open(state.project, target.file_path, target.name_line, target.id)
    end
  end)
end

---@param kind remora.Kind
---@param step 1|-1
local function go_to_neighbour(kind, step)
  local count = vim.v.count1
  with_selected(function(state, outline)
    local line, column = unpack(vim.api.nvim_win_get_cursor(selection.window()))
    local target
    for index = step == 1 and 1 or #outline.agents, step == 1 and #outline.agents or 1, step do
      local agent = outline.agents[index]
      if count > 0 and is_of_kind(agent, kind) then
        local its_line, its_column = outline:position(agent)
        if (its_line == line and its_column - column or its_line - line) * step > 0 then
          target, count = agent, count - 1
        end
      end
    end
    if target then
      go_to(state, target)
    elseif kind == "mail" then
      go_to_mail_elsewhere(state, step)
    end
  end)
end

---@param kind remora.Kind
function M.go_to_next(kind)
  go_to_neighbour(kind, 1)
end

---@param kind remora.Kind
function M.go_to_previous(kind)
  go_to_neighbour(kind, -1)
end

---@param agent remora.Agent
local function describe(agent)
  local badge = agent.unread > 0 and (" [%d]"):format(agent.unread) or ""
  local place = ("%s:%d"):format(agent.file_path, agent.name_line)
  return ("%s%s  %s  %s"):format(agent.qualified_name, badge, agent.node_type, place)
end

---@param project remora.Project
---@param agents remora.Agent[]
---@param question string
local function choose(project, agents, question)
  prompt.choose(question, agents, describe, function(agent)
    M.open(project, agent.file_path, agent.name_line, agent.id)
  end)
end

function M.choose_child()
  selection.resolve(nil, function(selected)
    local children = selected.state.outline and selected.state.outline:children(selected.agent) or {}
    if #children == 0 then
      return notice.info(selected.agent.name .. " has no children.")
    end
    choose(selected.state.project, children, "Children of " .. selected.agent.name)
  end)
end

---@param query string Words of a name or a path
function M.find(query)
  local project = selection.project()
  if not project then
    return
  end
  project:request("swarm.find", { query = query, limit = prompt.room() }, function(found)
    if found.total == 0 then
      return notice.info(("No agent matches %q."):format(query))
    end
    local more = ("%d of %d agents (:RemoraFind WORDS narrows them)"):format(#found.agents, found.total)
    choose(project, found.agents, found.total > #found.agents and more or "Agents")
  end)
end

return M
