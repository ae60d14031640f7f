-- :RemoraTasks, and the keys of its list.
local Input = require("remora.editor.input")
local Outline = require("remora.buffer.outline")
local bridge = require("remora.host.bridge")
local buffer = require("remora.buffer")
local commands = require("remora.actions.task_commands")
local float = require("remora.editor.float")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local task_list = require("remora.view.task_list")
local task_log = require("remora.view.task_log")
local task_review = require("remora.actions.task_review")

local M = {}

---By a task's id. The one under "" is for a new task.
---@type table<string, remora.Input>
local inputs = vim.defaulttable(Input.new)

---@param input remora.Input
---@param message string
local function keep_unless_stored(input, message)
  ---@param is_stored boolean
  return function(is_stored)
    input:keep(is_stored and "" or message)
  end
end

---@param root string
local function start_on_project(root)
  inputs[""]:open("New task, from HEAD", function(message)
    commands.start(root, message, nil, keep_unless_stored(inputs[""], message))
  end)
end

---The input opens at once, even if the host has yet to name the construct: the keys typed next must reach it.
---@param root string
local function start_on_construct(root)
  local selector, problem, win, message
  local function proceed()
    if message and selector then
      commands.start(root, message, selector, keep_unless_stored(inputs[""], message))
    elseif problem and (message or not win) then
      inputs[""]:keep(message or "")
      notice.warn(problem .. " N starts a task on no construct.")
    elseif win then
      float.set_title(win, problem or ("New task on %s, from HEAD"):format(selector or "…"))
    end
  end
  selection.resolve(nil, function(selected)
    if selected.state.project.root == root then
      selector = Outline.selector_of(selected.agent)
    else
      problem = "The file at your cursor is not in this project."
    end
    proceed()
  end, function(why)
    problem = why
    proceed()
  end)
  if not problem then
    win = inputs[""]:open("New task", function(written)
      message = written
      proceed()
    end)
    proceed()
  end
end

---@param root string
---@param task remora.Task
local function answer(root, task)
  if task.status == "running" then
    return notice.info(("%s is running. It takes a message once it has stopped."):format(task.id))
  end
  local title = task.status == "pending" and "Answer: " .. task.reason or "Tell " .. task.id
  inputs[task.id]:open(title, function(message)
    commands.resume(root, task, message, keep_unless_stored(inputs[task.id], message))
  end)
end

---@param action fun(root: string, task: remora.Task)
local function on_task(action)
  ---@param root string
  ---@param task? remora.Task
  return function(root, task)
    if not task then
      return notice.info("There is no task on this line.")
    end
    action(root, task)
  end
end

---@param fix boolean
local function merge(fix)
  return on_task(function(root, task)
    commands.merge(root, task, fix)
  end)
end

---@param root string
---@param task remora.Task
local function resume(root, task)
  commands.resume(root, task, nil, function() end)
end

---@param root string
---@param task remora.Task
local function show_log(root, task)
  task_log.open(root, task.id)
end

---@type remora.TaskKey[]
local KEYS = {
  { "n", "Start a task on the construct at the cursor in your file", start_on_construct },
  { "N", "Start a task on no construct", start_on_project },
  { "<CR>", "Show the task's log, live", on_task(show_log) },
  { "a", "Answer its question, or tell it more. That resumes it", on_task(answer) },
  { "R", "Resume it with no message", on_task(resume) },
  { "r", "Review its work by construct", on_task(task_review.open) },
  { "m", "Merge it, if the checks pass on the result", merge(false) },
  { "M", "Merge it, and have its agent mend a conflict or a failure", merge(true) },
  { "<C-c>", "Cancel it. Its work is kept", on_task(commands.cancel) },
  { "x", "Remove it, unless that loses work", on_task(commands.clean) },
}

function M.open()
  local buf = vim.api.nvim_win_get_buf(selection.window())
  local state = buffer.attached[buf]
  local folder = buffer.is_file(buf) and vim.fs.dirname(vim.api.nvim_buf_get_name(buf))
  local project = state and state.project
    or bridge.for_folder(folder and vim.uv.fs_stat(folder) and folder or vim.fn.getcwd())
  if project then
    task_list.open(project.root, KEYS)
  end
end

return M
