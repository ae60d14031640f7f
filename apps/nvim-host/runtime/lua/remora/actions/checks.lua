-- :RemoraChecks, and what the user hears when a run of the project's checks has ended.
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

---@class remora.FailedCheck
---@field command string
---@field output string
---@field places {path: string, line: integer, severity: string, message: string}[]

---@class remora.CheckRun
---@field passed boolean
---@field failed remora.FailedCheck[]

local M = {}

---@type table<remora.Project, remora.CheckRun?>
local last_runs = setmetatable({}, { __mode = "k" })

---@param project remora.Project
---@param run remora.CheckRun
function M.tell(project, run)
  last_runs[project] = run
  if run.passed then
    return notice.info("The checks passed.")
  end
  local more = #run.failed > 1 and (", and %d more"):format(#run.failed - 1) or ""
  notice.warn(("`%s` failed%s. :RemoraChecks! shows why."):format(text.shorten(run.failed[1].command, 30), more))
end

function M.run()
  local project = selection.project()
  if project then
    notice.info("Running the checks on the saved files.")
    -- The result also comes as a notification, which tells of it.
    project:request("checks.run", {}, function() end)
  end
end

---Lists the places that the last run named, and below them each failed command's output.
function M.show()
  local project = selection.project()
  if not project then
    return
  end
  local run = last_runs[project]
  if not run or run.passed then
    return notice.info(run and "The checks passed." or "No checks have run yet.")
  end
  local places, outputs = {}, {}
  for _, check in ipairs(run.failed) do
    for _, place in ipairs(check.places) do
      table.insert(places, {
        filename = project:absolute(place.path),
        lnum = place.line,
        type = place.severity == "warning" and "W" or "E",
        text = place.message,
      })
    end
    for line in vim.gsplit(("$ %s\n%s"):format(check.command, check.output), "\n", { plain = true }) do
      table.insert(outputs, { text = (line:gsub("%z", "")), valid = 0 })
    end
  end
  vim.fn.setqflist({}, " ", { title = "Remora: checks", items = vim.list_extend(places, outputs) })
  vim.cmd("botright copen")
end

return M
