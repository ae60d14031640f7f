-- The turns that the chat window and the panel show as they happen: streamed text, tool activity and how each ended.
local Page = require("remora.editor.page")
local buffer = require("remora.buffer")
local events = require("remora.editor.events")
local text = require("remora.editor.text")

---@class remora.Entry
---@field kind "text"|"activity"|"error"|"outcome"
---@field pieces string[] The text that is not yet in `lines`
---@field lines? string[] Streamed text, laid out once as it comes

---@class remora.Turn
---@field project remora.Project
---@field agent_id string
---@field entries remora.Entry[]
---@field message? string What the user said
---@field cancel? fun() Only the turns that this editor started have it
---@field speaker? string The agent whose events came last
---@field is_trigger? boolean
---@field is_thinking? boolean
---@field is_over? boolean
---@field result? remora.TurnResult

local M = {}

---Oldest first. A turn that is over stays until its agent's next one.
---@type remora.Turn[]
local turns = {}

---@param is_dropped fun(turn: remora.Turn): boolean?
local function drop(is_dropped)
  turns = vim.tbl_filter(function(turn)
    return not is_dropped(turn)
  end, turns)
end

---@param project remora.Project
---@param agent_id? string
---@return remora.Turn[]
function M.of(project, agent_id)
  return vim.tbl_filter(function(turn)
    return turn.project == project and (not agent_id or turn.agent_id == agent_id)
  end, turns)
end

---The turns that this editor started and still waits for.
---@param project remora.Project
---@return remora.Turn[]
function M.running(project)
  return vim.tbl_filter(function(turn)
    return turn.cancel ~= nil and not turn.is_over
  end, M.of(project))
end

---@param project remora.Project
---@param agent_id string
function M.drop_finished(project, agent_id)
  drop(function(turn)
    return turn.project == project and turn.agent_id == agent_id and turn.is_over
  end)
end

---@param project remora.Project
---@param agent_id string
---@param message? string
---@return remora.Turn
function M.begin(project, agent_id, message)
  M.drop_finished(project, agent_id)
  local turn = { project = project, agent_id = agent_id, message = message, entries = {} }
  table.insert(turns, turn)
  return turn
end

---Forgets the turns of other clients, whose end is in the agent's history.
---@param project remora.Project
---@param agent_id? string
function M.drop_others(project, agent_id)
  drop(function(turn)
    return turn.project == project and not turn.cancel and (not agent_id or turn.agent_id == agent_id)
  end)
end

---@param turn remora.Turn
---@param kind "text"|"activity"|"error"|"outcome"
---@param piece string
function M.add(turn, kind, piece)
  local last = turn.entries[#turn.entries]
  if last and last.kind == kind and kind == "text" then
    table.insert(last.pieces, piece)
  elseif last and last.kind == kind and kind == "outcome" then
    last.pieces = { piece }
  else
    table.insert(turn.entries, { kind = kind, pieces = { piece } })
  end
  events.announce("turn_changed", turn)
end

---@param entry remora.Entry
---@return string[]
function M.lines_of(entry)
  entry.lines = entry.lines or {}
  Page.continue(entry.lines, table.concat(entry.pieces))
  entry.pieces = {}
  return entry.lines
end

---@param project remora.Project
---@param agent_id string
---@return string?
local function name_of(project, agent_id)
  for state in buffer.of_project(project) do
    local agent = state.outline and state.outline:get(agent_id)
    if agent then
      return agent.name
    end
  end
end

---@param event remora.TurnEvent
local function describe_call(event)
  local input = type(event.input) == "table" and event.input or {}
  local words = { event.name }
  for _, key in ipairs({ "to", "agent", "query", "path", "message", "note", "question" }) do
    table.insert(words, type(input[key]) == "string" and input[key] or nil)
  end
  return text.shorten(text.one_line(table.concat(words, " "):sub(1, 400)), 100)
end

---@param turn remora.Turn
---@param agent_id string
---@param event remora.TurnEvent
local function append(turn, agent_id, event)
  turn.is_thinking = event.type == "reasoning"
  if event.type == "reasoning" or event.type == "usage" then
    return events.announce("turn_changed", turn)
  end
  if agent_id ~= (turn.speaker or turn.agent_id) then
    turn.speaker = agent_id
    M.add(turn, "activity", (name_of(turn.project, agent_id) or "another agent") .. " goes on")
  end
  if event.type == "text" then
    M.add(turn, "text", event.text)
  elseif event.type == "tool_call" and (event.name ~= "ask_user" or agent_id ~= turn.agent_id) then
    M.add(turn, "activity", describe_call(event))
  elseif event.type == "notice" then
    M.add(turn, "activity", event.message)
  elseif event.type == "tool_result" and event.is_error then
    M.add(turn, "activity", "refused: " .. text.shorten(text.one_line(event.content:sub(1, 800)), 200))
  end
end

---@param project remora.Project
---@param agent_id string
---@return remora.Turn?
local function open_turn(project, agent_id)
  for _, turn in ipairs(turns) do
    if turn.project == project and turn.agent_id == agent_id and not turn.is_over then
      return turn
    end
  end
end

---An event shows under the agent that it is from, and under the one that the user addressed.
---@param project remora.Project
---@param origin_id string
---@param agent_id string
---@param event remora.TurnEvent
function M.record(project, origin_id, agent_id, event)
  append(open_turn(project, agent_id) or M.begin(project, agent_id), agent_id, event)
  local origin = origin_id ~= agent_id and open_turn(project, origin_id)
  if origin then
    append(origin, agent_id, event)
  end
end

local OUTCOMES = { accepted = "Applied.", rejected = "Rejected.", undone = "Undone." }

---@param project remora.Project
---@param proposal remora.Proposal
function M.settle(project, proposal)
  for _, turn in ipairs(M.of(project)) do
    if turn.result and turn.result.proposal_id == proposal.id then
      M.add(turn, "outcome", OUTCOMES[proposal.status])
    end
  end
end

return M
