-- Starts turns, stops them, and decides what becomes of their results.
local buffer = require("remora.buffer")
local chat = require("remora.view.chat")
local config = require("remora.editor.config")
local diagnostics = require("remora.buffer.diagnostics")
local events = require("remora.editor.events")
local indicators = require("remora.view.indicators")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local panel = require("remora.view.panel")
local text = require("remora.editor.text")
local transcript = require("remora.view.transcript")

local BUSY_RETRIES = 10
local BUSY_PAUSE_MILLISECONDS = 500

local MAX_BROKEN_SHOWN = 5

local M = {}

---In each project, the result of this editor's last edit if that broke something.
---@type table<remora.Project, remora.TurnResult?>
M.breaking = setmetatable({}, { __mode = "k" })

---Lists in the chat what the edits would break, and gives that as a sentence for a notice.
---@param turn remora.Turn
---@param result remora.TurnResult
---@return string
local function tell_broken(turn, result)
  local broken = result.broken or {}
  for _, use in ipairs(vim.list_slice(broken, 1, MAX_BROKEN_SHOWN)) do
    local verb = use.certain and "Broken" or "May be broken"
    transcript.add(turn, "activity", ("%s: %s:%d: %s"):format(verb, use.path, use.line, use.summary))
  end
  if #broken > MAX_BROKEN_SHOWN then
    transcript.add(turn, "activity", ("And %d more"):format(#broken - MAX_BROKEN_SHOWN))
  end
  for _, file in ipairs(vim.list_slice(result.unchecked or {}, 1, MAX_BROKEN_SHOWN)) do
    transcript.add(turn, "activity", ("Not checked: %s: %s"):format(file.path, file.reason))
  end
  return #broken > 0 and (" %s to mend: :RemoraRipple"):format(text.count(#broken, "use")) or ""
end

---@param selected remora.Selection
---@param turn remora.Turn
---@param result remora.TurnResult
---@param may_apply boolean
local function handle_proposal(selected, turn, result, may_apply)
  local state, name, changes = selected.state, selected.agent.name, result.changes
  local open = #changes == 1 and buffer.find(state.project, changes[1].path)
  local breakage = tell_broken(turn, result)

  ---@param why string
  local function leave_for_review(why)
    transcript.add(turn, "outcome", why .. "\n  See :RemoraReview.")
    panel.redraw()
    notice.info((may_apply and "The edit of " .. name or "The callers' fix") .. " waits for :RemoraReview." .. breakage)
  end

  if
    not (may_apply and config.options.edits == "apply" and open and open.path == state.path) or result.needs_review
  then
    return leave_for_review(result.needs_review or ("It would change %s."):format(text.count(#changes, "file")))
  end

  local retries = BUSY_RETRIES
  local function accept()
    if not keyboard.may_change(open.buf) then
      transcript.add(turn, "outcome", "The edit waits for your command to end.")
      panel.redraw()
      return keyboard.between_commands(open.buf, accept)
    end
    buffer.flush(state.project)
    state.project:request("proposal.accept", { proposal_id = result.proposal_id, unseen = true }, function(applied)
      for _, message in ipairs(applied.notices) do
        transcript.add(turn, "activity", message)
      end
      transcript.add(turn, "outcome", "Applied. u takes it back.")
      panel.redraw()
      notice.info(name .. " made its edit." .. breakage)
    end, function(failure)
      if failure.code ~= "busy" or retries == 0 then
        return leave_for_review(failure.message)
      end
      -- The text never stood still, as under a held key.
      retries = retries - 1
      vim.defer_fn(accept, BUSY_PAUSE_MILLISECONDS)
    end)
  end
  accept()
end

---@param selected remora.Selection
---@param turn remora.Turn
---@param result remora.TurnResult
---@param may_apply boolean
local function handle_result(selected, turn, result, may_apply)
  local has_streamed = vim.iter(turn.entries):any(function(entry)
    return entry.kind == "text"
  end)
  if not has_streamed and result.output ~= result.question then
    transcript.add(turn, "text", result.output)
  end
  for _, message in ipairs(result.notices) do
    transcript.add(turn, "activity", message)
  end
  if (result.mechanical or 0) > 0 then
    transcript.add(turn, "activity", ("%s mended with no model"):format(text.count(result.mechanical, "use")))
  end
  if result.proposal_id then
    if may_apply then
      M.breaking[selected.state.project] = #(result.broken or {}) > 0 and result or nil
    end
    handle_proposal(selected, turn, result, may_apply)
  elseif result.question then
    -- If the question is that of an agent which this one woke, one of the notices names that agent.
    local is_own = result.output:find(result.question, 1, true)
    notice.info(
      (is_own and selected.agent.name .. " asks:" or table.concat(result.notices, " ")) .. " " .. result.question
    )
  elseif not (chat.shows(selected.agent.id) or panel.shows(selected.agent.id)) then
    notice.info(("%s: %s"):format(selected.agent.name, result.output ~= "" and result.output or "Nothing changed."))
  end
  if not result.proposal_id then
    tell_broken(turn, result)
  end
  if result.output == "" and not result.proposal_id then
    transcript.add(turn, "outcome", "Nothing changed.")
  end
end

---Runs a turn under the selected agent. It shows in the chat window if it is a chat or that is open, else in the panel.
---@param selected remora.Selection
---@param method "agent.chat"|"agent.trigger"|"ripple.run"
---@param params table
---@param on_failure? fun()
function M.run(selected, method, params, on_failure)
  local project, agent = selected.state.project, selected.agent
  local turn = transcript.begin(project, agent.id, params.message)
  turn.is_trigger = method == "agent.trigger"
  if method == "ripple.run" then
    transcript.add(turn, "activity", "The callers draft their fixes")
  end

  ---@param result? remora.TurnResult
  ---@param failure? remora.Failure
  local function finish(result, failure)
    turn.is_over, turn.result = true, result
    if result then
      handle_result(selected, turn, result, method ~= "ripple.run")
    elseif failure and failure.code == "cancelled" then
      transcript.add(turn, "outcome", "Cancelled.")
    elseif failure then
      transcript.add(turn, "error", failure.message)
      notice.error(failure.message)
    end
    if failure and on_failure then
      on_failure()
    end
    panel.refresh()
    chat.refresh()
    indicators.update_statusline()
    events.emit("TurnFinished", { root = project.root, agent_id = agent.id, result = result, error = failure })
  end

  buffer.flush(project)
  diagnostics.flush()
  turn.cancel = project:request(method, params, finish, function(failure)
    finish(nil, failure)
  end)
  if method == "agent.chat" or chat.is_open() then
    chat.show({ project = project, agent = agent })
  else
    panel.reveal_chat()
  end
  indicators.update_statusline()
  events.emit("TurnStarted", { root = project.root, agent_id = agent.id })
end

function M.trigger()
  selection.resolve(nil, function(selected)
    M.run(selected, "agent.trigger", { agent_id = selected.agent.id })
  end)
end

---Stops the selected agent if it is busy, else every turn that this editor started.
---@param everything? boolean Stops every turn in the project, whoever started it
function M.cancel(everything)
  local inside = chat.has_focus() and chat.subject()
  local project, selected = inside and inside.project or selection.project(), inside or selection.now()
  if not project then
    return
  end
  local agent = not everything and selected and selected.agent or nil
  local own = transcript.running(project)
  local its_own = vim.tbl_filter(function(turn)
    return agent ~= nil and turn.agent_id == agent.id
  end, own)

  ---@param count integer
  local function tell(count)
    notice.info(count == 0 and "No turn is running." or ("Cancelled %s."):format(text.count(count, "turn")))
  end

  if everything or #its_own == 0 and agent and (agent.status == "RUNNING" or agent.status == "QUEUED") then
    project:request("agent.cancel", { agent_id = agent and agent.id }, function(result)
      tell(result.cancelled)
    end)
    return
  end
  local chosen = #its_own > 0 and its_own or own
  for _, turn in ipairs(chosen) do
    turn.cancel()
  end
  tell(#chosen)
end

return M
