-- The review of a task's work, by a host in its worktree. Comments resume the task.
local Comments = require("remora.actions.comments")
local Review = require("remora.actions.reviewer")
local bridge = require("remora.host.bridge")
local buffer = require("remora.buffer")
local commands = require("remora.actions.task_commands")
local notice = require("remora.editor.notice")
local review_keys = require("remora.actions.review_keys")
local roots = require("remora.host.root")

local M = {}

---@param root string
---@param task remora.Task
---@param close fun() Closes its review
---@return remora.ReviewKey[]
local function keys_of(root, task, close)
  local is_sending = false
  ---@param comments remora.Comment[]
  ---@param on_delivered fun()
  local function resume(comments, on_delivered)
    if is_sending then
      return
    end
    is_sending = true
    local message = "I have reviewed your work. Please address these comments of mine:\n\n"
    commands.resume(root, task, message .. Comments.format(comments, ""), function(is_stored)
      is_sending = false
      if is_stored then
        on_delivered()
        close()
      end
    end)
  end
  ---@param fix boolean
  local function merge(fix)
    return function()
      commands.merge(root, task, fix, close)
    end
  end
  -- A revert would leave the worktree unlike the commit that has passed the checks, and stop the merge.
  local keys = vim.tbl_filter(function(key)
    return key[1]:lower() ~= "r"
  end, review_keys.with(resume, "Send all comments to the task, which resumes it"))
  return vim.list_extend(keys, {
    { "m", "Merge the task", merge(false) },
    { "M", "Merge it, and have its agent mend a conflict or a failure", merge(true) },
  })
end

---@param root string
---@param task remora.Task
function M.open(root, task)
  if vim.fn.isdirectory(task.worktree) == 0 then
    return notice.info(("%s has no worktree, so there is nothing to review."):format(task.id))
  end
  notice.info(("Reading the work of %s…"):format(task.id))
  commands.find_base(root, task, function(base)
    Review.close()
    local project = bridge.project(roots.real(task.worktree))
    -- The worktree and its host go with the task, which must not look like a crash.
    local function release()
      if not buffer.of_project(project)() then
        project:release()
      end
    end
    local is_closed = false
    Review.open({
      project = project,
      -- A done task's commit is what would be merged. Its folder also holds what setup and the checks made.
      source = { base = task.status == "done" and base .. "..HEAD" or base },
      title = ("%s (%s)"):format(task.id, task.status_text),
      sides = { "before", "after" },
      hint = "s seen · c comment · p send · m merge",
      keys = keys_of(root, task, function()
        if is_closed then
          return release()
        end
        Review.close()
      end),
      comments = Comments.of(project.root),
      on_close = function(review)
        is_closed = true
        review_keys.end_round(review)
        release()
      end,
    }, function()
      notice.info(("%s has changed nothing."):format(task.id))
      release()
    end)
  end)
end

return M
