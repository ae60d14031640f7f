-- The quickfix list of a ripple, which follows as its callers are mended.
local text = require("remora.editor.text")

local TITLE = "Remora: affected callers"

local M = {}

---@class remora.RippleScope
---@field agent_id? string Without it or a proposal, the callers of any change
---@field proposal_id? string

---@class remora.RipplePlan
---@field callers {agent: remora.Agent, line: integer, column?: integer, summary: string}[]
---@field turns integer
---@field mechanical? integer
---@field unchecked {path: string, reason: string}[]

---@class remora.CallersList
---@field id integer The quickfix list's
---@field project remora.Project
---@field scope remora.RippleScope
---@field items table[]
---@field state? "asking"|"stale" Stale if something has changed since the question

---@type remora.CallersList?
local shown

---@param project remora.Project
---@param plan remora.RipplePlan
---@return table[]
local function items_of(project, plan)
  return vim.tbl_map(function(caller)
    return {
      filename = vim.fn.fnamemodify(project:absolute(caller.agent.file_path), ":."),
      lnum = caller.line,
      col = caller.column,
      text = text.one_line(caller.agent.qualified_name .. ": " .. caller.summary),
    }
  end, plan.callers)
end

---@param project remora.Project
---@param scope remora.RippleScope
---@param plan remora.RipplePlan
function M.show(project, scope, plan)
  local items = items_of(project, plan)
  vim.fn.setqflist({}, " ", { title = TITLE, items = items })
  shown = { id = vim.fn.getqflist({ id = 0 }).id, project = project, scope = scope, items = items }
  local win = vim.api.nvim_get_current_win()
  vim.cmd("botright copen " .. math.min(#items, 10))
  vim.api.nvim_set_current_win(win)
end

---@param list remora.CallersList
---@param plan remora.RipplePlan
---@return string
local function title_of(list, plan)
  if #plan.callers > 0 then
    return TITLE
  elseif list.scope.proposal_id then
    return TITLE .. " (none left in the proposal)"
  end
  return TITLE .. (#plan.unchecked > 0 and " (none found, but not all was checked: :RemoraRipple)" or " (all mended)")
end

---@param list remora.CallersList
---@param plan remora.RipplePlan
local function replace(list, plan)
  local items = items_of(list.project, plan)
  if vim.deep_equal(items, list.items) then
    return
  end
  -- The next entry takes the place of a mended one.
  local idx = math.max(1, math.min(vim.fn.getqflist({ id = list.id, idx = 0 }).idx, #items))
  list.items = items
  vim.fn.setqflist({}, "r", { id = list.id, title = title_of(list, plan), items = items })
  if #items > 0 then
    vim.fn.setqflist({}, "a", { id = list.id, idx = idx })
  end
end

---@param project remora.Project
function M.refresh(project)
  local list = shown
  if not list or list.project ~= project or vim.fn.getqflist({ id = list.id }).id == 0 then
    return
  end
  if list.state then
    list.state = "stale"
    return
  end
  list.state = "asking"

  ---@param plan? remora.RipplePlan
  local function finish(plan)
    local is_stale = list.state == "stale"
    list.state = nil
    if is_stale then
      M.refresh(project)
    elseif plan then
      replace(list, plan)
    end
  end

  ---@param params table
  ---@param on_plan fun(plan: remora.RipplePlan)
  local function ask(params, on_plan)
    project:request("ripple.plan", vim.tbl_extend("force", params, { count_fixes = false }), on_plan, function()
      finish(nil)
    end)
  end
  ask(list.scope, function(plan)
    if #plan.callers > 0 or #list.items == 0 or list.scope.proposal_id then
      return finish(plan)
    end
    -- A fix can break others, as a renamed override does its own callers. So an all-clear is about the whole project.
    list.scope = {}
    ask({ look_further = true }, finish)
  end)
end

return M
