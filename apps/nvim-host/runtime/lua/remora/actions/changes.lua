-- :RemoraChanges. Reviews what a terminal agent changed, or all since a revision. Comments go into an agent's pane.
local Comments = require("remora.actions.comments")
local Review = require("remora.actions.reviewer")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local review_keys = require("remora.actions.review_keys")
local selection = require("remora.buffer.selection")
local terminal = require("remora.actions.terminal")
local text = require("remora.editor.text")

local M = {}

---@class remora.TerminalSession
---@field id string
---@field agent string
---@field pane? string
---@field server? string
---@field turns integer
---@field updated_at number

---@class remora.ChangeScope
---@field title string
---@field source table
---@field session? remora.TerminalSession

---@param base? string
---@return remora.ChangeScope
local function since(base)
  return { title = "Changes since " .. (base or "HEAD"), source = base and { base = base } or vim.empty_dict() }
end

---@param session remora.TerminalSession
---@param scope "turn"|"session"
---@return remora.ChangeScope
local function of_session(session, scope)
  local part = scope == "turn" and "last turn" or "whole session, " .. text.count(session.turns, "turn")
  local title = ("%s%s: %s (%s)"):format(
    session.agent,
    session.pane and " in " .. session.pane or "",
    part,
    text.ago(session.updated_at)
  )
  return { title = title, source = { session_id = session.id, scope = scope }, session = session }
end

---@param root string
---@param session? remora.TerminalSession Its agent gets the comments if it still runs. Otherwise the user chooses
local function paste_into_pane(root, session)
  ---@param agent remora.TerminalAgent
  local function is_author(agent)
    return session ~= nil
      and agent.agent == session.agent
      and agent.pane == session.pane
      and agent.server == session.server
  end
  ---@param comments remora.Comment[]
  ---@param on_delivered fun()
  return function(comments, on_delivered)
    terminal.choose(function(target)
      local listed = Comments.format(comments, terminal.path_prefix(target, root))
      terminal.deliver(
        target,
        "I have reviewed the changes. Please address these comments of mine:",
        listed,
        on_delivered
      )
    end, is_author)
  end
end

---@param project remora.Project
---@param scope remora.ChangeScope
local function review(project, scope)
  local function choose_scope()
    project:request("changes.sessions", {}, function(result)
      local scopes = { since() }
      for _, session in ipairs(result.sessions) do
        table.insert(scopes, #scopes, of_session(session, "turn"))
        table.insert(scopes, #scopes, of_session(session, "session"))
      end
      prompt.choose("Review", scopes, function(each)
        return each.title
      end, function(chosen)
        Review.close()
        review(project, chosen)
      end)
    end)
  end

  local keys =
    review_keys.with(paste_into_pane(project.root, scope.session), "Paste all comments into the agent's pane")
  table.insert(keys, { "t", "Switch to another turn or session, or to all since HEAD", choose_scope })
  local subject = {
    project = project,
    source = scope.source,
    title = scope.title,
    sides = { "before", "after" },
    hint = "s seen · r revert · c comment · p paste",
    keys = keys,
    comments = Comments.of(project.root),
    on_close = review_keys.end_round,
  }
  Review.open(subject, not scope.session and function()
    notice.info(("Nothing has changed since %s."):format(scope.source.base or "HEAD"))
  end or nil)
end

---@param base? string A revision. Without it, the terminal agent that was last at work is reviewed, if there is one
---@param whole_session? boolean
function M.open(base, whole_session)
  local project = selection.project()
  if not project then
    return
  end
  -- What the open review has marked as seen counts for this one.
  Review.close()
  if base then
    return review(project, since(vim.trim(base)))
  end
  project:request("changes.sessions", {}, function(result)
    local latest = result.sessions[1]
    review(project, latest and of_session(latest, whole_session and "session" or "turn") or since())
  end)
end

---@param turn {agent: string, files: integer, breaks: integer}
function M.tell_of_turn(turn)
  local broke = turn.breaks > 0 and (" and leaves %s broken"):format(text.count(turn.breaks, "place")) or ""
  notice.info(("%s changed %s%s. See :RemoraChanges."):format(turn.agent, text.count(turn.files, "file"), broke))
end

return M
