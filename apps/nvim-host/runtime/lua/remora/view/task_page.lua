-- The text of the task list: a line for each task, and under it what it asks, its clashes and what a command said.
local Page = require("remora.editor.page")
local text = require("remora.editor.text")

local MAX_CLASHES = 3
local MAX_DETAIL_LINES = 12
local MAX_DESCRIPTION_WIDTH = 60
local STATUS_GROUPS = {
  running = "RemoraRunning",
  queued = "RemoraMuted",
  cancelled = "RemoraMuted",
  pending = "RemoraWaiting",
  blocked = "RemoraWaiting",
  interrupted = "RemoraWaiting",
  exhausted = "RemoraError",
  failed = "RemoraError",
}

local M = {}

---@class remora.Task
---@field id string
---@field status string
---@field status_text string
---@field description string
---@field reason? string
---@field iterations integer
---@field max_iterations integer
---@field cost_usd number
---@field worktree string
---@field base_branch? string
---@field updated_at number
---@field clashes string[]

---A line of `remora tasks watch`.
---@class remora.TaskListing
---@field tasks remora.Task[]
---@field problems string[]

---What a command that was given in this editor is doing, or how it ended.
---@class remora.TaskRemark
---@field text string
---@field group string

---@param listing? remora.TaskListing Nil until the first has come
---@param remarks table<string, remora.TaskRemark> By a task's id. The one under "" is about no listed task
---@return remora.Page
---@return table<integer, remora.Task> rows
function M.build(listing, remarks)
  local page, rows = Page.new(), {}
  ---@param sign string
  ---@param content string
  ---@param group? string
  local function add_detail(sign, content, group)
    local lines = text.lines(content)
    for index, line in ipairs(vim.list_slice(lines, 1, MAX_DETAIL_LINES)) do
      page:add(("  %s %s"):format(index == 1 and sign or " ", line), group)
    end
    if #lines > MAX_DETAIL_LINES then
      page:add(("    and %s in its log"):format(text.count(#lines - MAX_DETAIL_LINES, "more line")), "RemoraMuted")
    end
  end

  local tasks, id_width, status_width = listing and listing.tasks or {}, 0, 0
  for _, task in ipairs(tasks) do
    id_width, status_width = math.max(id_width, #task.id), math.max(status_width, #task.status_text)
  end
  for _, task in ipairs(tasks) do
    local first, remark = #page.lines + 1, remarks[task.id]
    local cells = {
      task.id .. (" "):rep(id_width - #task.id),
      task.status_text .. (" "):rep(status_width - #task.status_text),
      ("%d/%d  $%.2f"):format(task.iterations, task.max_iterations, task.cost_usd),
      text.shorten(text.one_line(task.description), MAX_DESCRIPTION_WIDTH),
    }
    page:add(table.concat(cells, "  "), STATUS_GROUPS[task.status])
    if task.reason then
      add_detail(task.status == "pending" and "?" or "-", task.reason, STATUS_GROUPS[task.status])
    end
    for _, clash in ipairs(vim.list_slice(task.clashes, 1, MAX_CLASHES)) do
      add_detail("!", text.one_line(clash), "RemoraError")
    end
    if #task.clashes > MAX_CLASHES then
      add_detail("!", ("and %d more, which `remora clashes` lists"):format(#task.clashes - MAX_CLASHES), "RemoraMuted")
    end
    if remark then
      add_detail("→", remark.text, remark.group)
    end
    for row = first, #page.lines do
      rows[row] = task
    end
  end
  if #tasks == 0 then
    page:add(listing and "There are no tasks. n starts one on the construct at your cursor." or "…", "RemoraMuted")
  end
  for _, problem in ipairs(listing and listing.problems or {}) do
    page:add(problem, "RemoraWaiting")
  end
  if remarks[""] then
    page:add(remarks[""].text, remarks[""].group)
  end
  return page, rows
end

return M
