-- Starting, resuming and merging tasks. Each is a `remora` command, which needs no host and outlives Neovim.
local cli = require("remora.host.cli")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local task_list = require("remora.view.task_list")

local M = {}

---Says how a command ended. The list keeps a failure or a warning whole, since a notice may be cut to one line.
---@param root string
---@param id? string
---@param level "info"|"warn"|"error"
---@param message string
local function tell(root, id, level, message)
  local group = ({ warn = "RemoraWaiting", error = "RemoraError" })[level]
  task_list.remark(root, id, group and { text = message, group = group })
  notice[level](message)
end

---The error alone, without the progress that came before it.
---@param result remora.CliResult
local function failure_of(result)
  local said = ("\n" .. result.said):match(".*\nremora: (.*)") or result.said
  return said ~= "" and said or "The `remora` command was ended before it had finished."
end

---@param root string
---@param id? string
---@param doing string
---@param args string[]
---@param input? string
---@param done fun(result: remora.CliResult)
local function run(root, id, doing, args, input, done)
  task_list.remark(root, id, { text = doing, group = "RemoraRunning" })
  cli.run(root, args, input, done)
end

---@param root string
---@param id? string Nil for a new task
---@param args string[]
---@param message? string
---@param done fun(is_stored: boolean) Whether the task has the message, which it may even if a cap stops it
local function launch(root, id, args, message, done)
  table.insert(args, "--detach")
  run(root, id, id and "Resuming…" or "Starting a task…", args, message, function(result)
    local task = result.value
    if not task then
      tell(root, id, "error", failure_of(result))
    elseif result.ok and result.said == "" then
      tell(root, id, "info", ("%s is %s."):format(task.id, task.status))
    else
      tell(root, id, "warn", vim.trim(("%s is %s. %s"):format(task.id, task.status, result.said)))
    end
    done(task ~= nil)
  end)
end

---@param root string
---@param description string
---@param selector? string The code agent that it starts from
---@param done fun(is_stored: boolean)
function M.start(root, description, selector, done)
  launch(root, nil, { "run", "-", selector and "--agent=" .. selector }, description, done)
end

---@param root string
---@param task remora.Task
---@param message? string
---@param done fun(is_stored: boolean)
function M.resume(root, task, message, done)
  local command = message and task.status == "pending" and "answer" or "resume"
  launch(root, task.id, { "tasks", command, task.id, message and "-" }, message, done)
end

---@param root string
---@param task remora.Task
---@param result remora.CliResult
local function tell_of_merge(root, task, result)
  local merged = result.ok and result.value
  if not merged then
    local advice = ("run `remora tasks merge --fix %s`"):format(task.id)
    return tell(root, task.id, "error", (failure_of(result):gsub(vim.pesc(advice), "press M in :RemoraTasks")))
  end
  if merged.removed then
    task_list.drop(task.id)
  end
  task_list.remark(root, task.id, nil)
  local said = vim.list_extend({ ("Merged %s into %s."):format(task.id, merged.into) }, merged.warnings)
  tell(root, nil, #said > 1 and "warn" or "info", table.concat(said, "\n"))
  -- Open files that the merge has changed are read again.
  vim.cmd("silent! checktime")
end

---@param root string
---@param task remora.Task
---@param fix boolean Hands a conflict or a failure back to the task's agent
---@param on_start? fun()
function M.merge(root, task, fix, on_start)
  local question = ("Merge %s into %s?"):format(task.id, task.base_branch or "this branch")
  prompt.confirm(question, fix and "Merge, and have its agent mend what fails" or "Merge", "Not now", function()
    if on_start then
      on_start()
    end
    run(root, task.id, "Merging…", { "tasks", "merge", task.id, fix and "--fix" or nil }, nil, function(result)
      tell_of_merge(root, task, result)
    end)
  end)
end

---@param root string
---@param task remora.Task
function M.cancel(root, task)
  run(root, task.id, "Cancelling…", { "tasks", "cancel", task.id }, nil, function(result)
    if not result.value then
      return tell(root, task.id, "error", failure_of(result))
    end
    tell(root, task.id, "info", ("%s is %s. Its work is kept."):format(task.id, result.value.status))
  end)
end

---@param root string
---@param task remora.Task
function M.clean(root, task)
  prompt.confirm(("Remove %s?"):format(task.id), "Remove it, unless that loses work", "Keep it", function()
    run(root, task.id, "Removing…", { "tasks", "clean", task.id }, nil, function(result)
      if result.ok then
        task_list.drop(task.id)
        return tell(root, task.id, "info", ("Removed %s."):format(task.id))
      end
      tell(root, task.id, "error", vim.tbl_get(result, "value", "kept", 1, "reason") or failure_of(result))
    end)
  end)
end

---@param root string
---@param task remora.Task
---@param done fun(base: string) Gets the commit that the task's own work starts from
function M.find_base(root, task, done)
  cli.run(root, { "tasks", "diff", task.id, "--stat" }, nil, function(result)
    if not result.value then
      return tell(root, task.id, "error", failure_of(result))
    end
    done(result.value.base)
  end)
end

return M
