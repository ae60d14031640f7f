-- The callers that a saved change broke: into the quickfix list, and then to the model if the user wishes.
local buffer = require("remora.buffer")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@class remora.RippleScope
---@field agent_id? string Without it, the callers of any change

---@class remora.RipplePlan
---@field callers {agent: remora.Agent, line: integer, column: integer, summary: string}[]
---@field turns integer
---@field unchecked {path: string, reason: string}[]

---@param selected remora.Selection
---@param params remora.RippleScope
---@param plan remora.RipplePlan
local function offer(selected, params, plan)
  local items = vim.tbl_map(function(caller)
    return {
      filename = vim.fn.fnamemodify(selected.state.project:absolute(caller.agent.file_path), ":."),
      lnum = caller.line,
      col = caller.column,
      text = text.one_line(caller.agent.qualified_name .. ": " .. caller.summary),
    }
  end, plan.callers)
  vim.fn.setqflist({}, " ", { title = "Remora: affected callers", items = items })
  local win = vim.api.nvim_get_current_win()
  vim.cmd("botright copen " .. math.min(#items, 10))
  vim.api.nvim_set_current_win(win)

  local draft = ("Draft their fixes (%s)"):format(text.count(plan.turns, "turn"))
  -- Neovim's own prompt covers the list, so the question names them too.
  local names = vim.iter(plan.callers):map(function(caller)
    return caller.agent.qualified_name
  end)
  local question = ("%s may be broken: %s"):format(text.count(#items, "caller"), text.shorten(names:join(", "), 55))
  prompt.confirm(question, draft, "Only list them", function()
    require("remora.actions.turn").run(selected, "ripple.run", params)
  end)
end

---Takes the callers of the selected agent, or if it broke none, those of any change.
function M.start()
  selection.resolve(nil, function(selected)
    local project = selected.state.project

    ---@param params remora.RippleScope
    local function plan(params)
      project:request("ripple.plan", params, function(result)
        if #result.callers > 0 then
          offer(selected, params, result)
        elseif params.agent_id then
          plan({})
        elseif buffer.attached[selected.state.buf] and vim.bo[selected.state.buf].modified then
          notice.info("Save first: callers hear only of what is on disk.")
        elseif result.unchecked[1] then
          local gap = result.unchecked[1]
          notice.warn(("Found no affected caller, but could not check %s: %s"):format(gap.path, gap.reason))
        else
          notice.info("No caller is affected.")
        end
      end)
    end

    buffer.flush(project)
    plan({ agent_id = selected.agent.id })
  end)
end

return M
