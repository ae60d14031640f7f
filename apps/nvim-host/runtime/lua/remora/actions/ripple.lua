-- The callers that a change broke: into the quickfix list, and then mended if the user wishes.
local buffer = require("remora.buffer")
local callers_list = require("remora.view.callers_list")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")
local turn = require("remora.actions.turn")

local M = {}

---@param plan remora.RipplePlan
---@return string
local function cost_of(plan)
  local turns = text.count(plan.turns, "turn")
  return (plan.mechanical or 0) > 0 and ("%d with no model, %s"):format(plan.mechanical, turns) or turns
end

---@param selected remora.Selection
---@param scope remora.RippleScope
---@param plan remora.RipplePlan
---@param message? string
local function offer(selected, scope, plan, message)
  callers_list.show(selected.state.project, scope, plan)
  local action = scope.proposal_id and "Make one proposal of the edit and their fixes" or "Draft their fixes"
  -- Neovim's own prompt covers the list, so the question names them too.
  local names = vim.iter(plan.callers):map(function(caller)
    return caller.agent.qualified_name
  end)
  local count = text.count(#plan.callers, "caller")
  local question = ("%s may be broken: %s"):format(count, text.shorten(names:join(", "), 55))
  if plan.unchecked[1] then
    local more = plan.unchecked[2] and " and more" or ""
    question = ("%s (not checked: %s%s)"):format(question, text.one_line(plan.unchecked[1].path), more)
  end
  prompt.confirm(question, ("%s (%s)"):format(action, cost_of(plan)), "Only list them", function()
    turn.run(selected, "ripple.run", vim.tbl_extend("force", scope, { message = message }))
  end)
end

---The proposal of this editor's last edit, if that broke something and has not reached the disk.
---@param project remora.Project
---@param on_found fun(proposal_id?: string)
local function find_unsaved_edit(project, on_found)
  local result = turn.breaking[project]
  if not result then
    return on_found(nil)
  end
  project:request("proposal.list", { all = true }, function(listed)
    local proposal = vim.iter(listed.proposals):find(function(each)
      return each.id == result.proposal_id
    end) or {}
    local open = buffer.find(project, result.changes[1].path)
    local is_unsaved = proposal.status == "accepted" and #proposal.paths == 1 and open and vim.bo[open.buf].modified
    on_found((proposal.status == "pending" or is_unsaved) and proposal.id or nil)
  end)
end

---Takes the callers that a chat's unsaved edit breaks, else those of the selected agent, else those of any change.
---@param message? string Why the code changed
function M.start(message)
  message = message and message:find("%S") and message or nil
  selection.resolve(nil, function(selected)
    local project = selected.state.project
    local gap

    ---@param scopes remora.RippleScope[]
    local function plan(scopes)
      local scope = table.remove(scopes, 1)
      project:request("ripple.plan", vim.tbl_extend("force", scope, { look_further = true }), function(result)
        gap = gap or result.unchecked[1]
        if #result.callers > 0 then
          offer(selected, scope, result, message)
        elseif #scopes > 0 then
          plan(scopes)
        elseif buffer.attached[selected.state.buf] and vim.bo[selected.state.buf].modified then
          notice.info("Save first: callers hear only of what is on disk.")
        elseif gap then
          notice.warn(("Found no affected caller, but could not check %s: %s"):format(gap.path, gap.reason))
        else
          notice.info("No caller is affected.")
        end
      end, scope.proposal_id and function()
        -- The edit has been rewritten by hand since.
        plan(scopes)
      end)
    end

    buffer.flush(project)
    find_unsaved_edit(project, function(proposal_id)
      local scopes = { { agent_id = selected.agent.id }, {} }
      plan(proposal_id and { { proposal_id = proposal_id }, unpack(scopes) } or scopes)
    end)
  end)
end

return M
