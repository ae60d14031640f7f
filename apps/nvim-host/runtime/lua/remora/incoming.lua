-- What happens when the host calls, by the name of its method, and when a connection comes or goes.
local buffer = require("remora.buffer")
local chat = require("remora.view.chat")
local diagnostics = require("remora.buffer.diagnostics")
local events = require("remora.editor.events")
local indicators = require("remora.view.indicators")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local panel = require("remora.view.panel")
local transcript = require("remora.view.transcript")

---@type table<string, fun(project: remora.Project, params?: any): any>
local M = {}

function M.connected(project)
  for state in buffer.of_project(project) do
    buffer.sync(state)
  end
  diagnostics.send_all(project)
  panel.refresh()
  chat.reload()
end

function M.disconnected(project)
  for state in buffer.of_project(project) do
    -- The next host gives unsaved agents other ids.
    state.sent, state.placed = nil, nil
    for _, agent in ipairs(state.outline and state.outline.agents or {}) do
      agent.status = "DORMANT"
    end
    indicators.draw(state)
  end
  buffer.follow_move(project)
  project.is_indexing = nil
  transcript.drop_others(project)
  panel.redraw()
  chat.redraw()
end

---@param project remora.Project
---@param agent_id string
---@param field "status"|"unread"
---@param value unknown
local function update_agent(project, agent_id, field, value)
  for state in buffer.of_project(project) do
    local agent = state.outline and state.outline:get(agent_id)
    if agent then
      agent[field] = value
      indicators.draw_soon(state)
    end
  end
  panel.refresh(agent_id)
end

M["editor.apply"] = function(project, params)
  return require("remora.buffer.edits").apply(project, params.files)
end

M["agent.stream"] = function(project, params)
  transcript.record(project, params.origin_id, params.agent_id, params.event)
  panel.redraw()
end

M["agent.status_changed"] = function(project, params)
  if params.status == "RUNNING" then
    transcript.drop_finished(project, params.agent_id)
  elseif params.status ~= "QUEUED" then
    transcript.drop_others(project, params.agent_id)
  end
  update_agent(project, params.agent_id, "status", params.status)
  chat.refresh(params.agent_id)
end

M["chat.cleared"] = function(project, params)
  transcript.drop_finished(project, params.agent_id)
  chat.reload(params.agent_id)
end

M["agent.inbox_updated"] = function(project, params)
  update_agent(project, params.agent_id, "unread", params.count)
  require("remora.view.callers_list").refresh(project)
  events.emit("InboxUpdated", { root = project.root, agent_id = params.agent_id, unread = params.count })
end

M["agent.turn_complete"] = function(_, params)
  panel.refresh(params.agent_id)
end

M["agent.notes_updated"] = M["agent.turn_complete"]

M["checks.finished"] = function(project, run)
  require("remora.actions.checks").tell(project, run)
end

M["proposal.updated"] = function(project, proposal)
  if proposal.status ~= "pending" then
    transcript.settle(project, proposal)
    require("remora.actions.review").close(proposal.id)
    chat.refresh()
  end
  panel.refresh()
end

M["session.turn_ended"] = function(_, params)
  require("remora.actions.changes").tell_of_turn(params)
end

M["swarm.files_changed"] = function(project, params)
  for _, path in ipairs(params.paths) do
    local state = buffer.find(project, path)
    if state then
      keyboard.between_commands(state.buf, function()
        buffer.reload(state)
        buffer.sync(state)
      end)
    end
  end
  require("remora.view.callers_list").refresh(project)
  panel.refresh_with_graph(project)
end

M["swarm.progress"] = function(project, params)
  if project.is_indexing ~= params.indexing then
    project.is_indexing = params.indexing
    panel.refresh()
  end
end

M["host.notice"] = function(_, params)
  notice.warn(params.message)
end

return M
