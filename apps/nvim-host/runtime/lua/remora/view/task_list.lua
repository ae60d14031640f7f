-- The window that lists a repository's tasks. While it is open, a `remora tasks watch` keeps it current.
local cli = require("remora.host.cli")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local task_log = require("remora.view.task_log")
local task_page = require("remora.view.task_page")

local MIN_HEIGHT = 4

---A key, what the help says of it, and its action, which gets the task at the cursor if there is one.
---@alias remora.TaskKey {[1]: string, [2]: string, [3]: fun(root: string, task?: remora.Task)}

---@class remora.TaskList
---@field root string
---@field win integer
---@field listing? remora.TaskListing
---@field page? remora.Page
---@field rows table<integer, remora.Task>

local M = {}

---@type remora.TaskList?
local open

---By root. They outlast the window, so that a merge's outcome can be read later.
---@type table<string, table<string, remora.TaskRemark>>
local remarks = vim.defaulttable(function()
  return {}
end)

---The cursor stays with its task, so that a key is never for one that has slid under it.
---@param list remora.TaskList
local function draw(list)
  local win = list.win
  local row, column = unpack(vim.api.nvim_win_get_cursor(win))
  local task, offset = list.rows[row], 0
  while task and list.rows[row - offset - 1] == task do
    offset = offset + 1
  end
  local page, rows = task_page.build(list.listing, remarks[list.root])
  page:write(vim.api.nvim_win_get_buf(win), list.page)
  list.page, list.rows = page, rows
  for line = 1, task and #page.lines or 0 do
    if rows[line] and rows[line].id == task.id then
      vim.api.nvim_win_set_cursor(win, { rows[line + offset] == rows[line] and line + offset or line, column })
      break
    end
  end
  local needed = math.min(vim.api.nvim_win_text_height(win, {}).all + 1, math.floor(vim.o.lines / 2))
  if needed > vim.api.nvim_win_get_height(win) then
    vim.api.nvim_win_set_height(win, needed)
    vim.api.nvim_win_call(win, function()
      vim.fn.winrestview({ topline = 1 })
    end)
  end
end

---Says under a task, or with no id under the list, what a command is doing or how it ended.
---@param root string
---@param id? string
---@param remark? remora.TaskRemark
function M.remark(root, id, remark)
  remarks[root][id or ""] = remark
  if open and open.root == root then
    draw(open)
  end
end

---Takes a removed task off the list, a moment before the watch would.
---@param id string
function M.drop(id)
  if open and open.listing then
    open.listing.tasks = vim.tbl_filter(function(task)
      return task.id ~= id
    end, open.listing.tasks)
  end
end

local function close()
  local win = open and open.win
  -- The editor's last window cannot close.
  if win and not pcall(float.close, win) then
    vim.wo[win].winfixbuf = false
    vim.api.nvim_win_set_buf(win, vim.api.nvim_create_buf(true, false))
  end
end

---@param list remora.TaskList
---@param own remora.TaskKey[]
local function map_keys(list, own)
  local keys = vim.list_slice(own)
  local function help()
    float.help("Tasks", keys)
  end
  vim.list_extend(keys, { { "q", "Close. The tasks go on", close }, { "?", "This help", help } })
  for _, key in ipairs(keys) do
    vim.keymap.set("n", key[1], function()
      keyboard.start_command()
      key[3](list.root, list.rows[vim.fn.line(".")])
    end, { buffer = 0, nowait = true, desc = key[2] })
  end
end

---@param root string
---@param keys remora.TaskKey[]
function M.open(root, keys)
  close()
  local buf = float.scratch("remora-tasks")
  vim.cmd(("botright sbuffer %d | resize %d"):format(buf, MIN_HEIGHT))
  local list = { root = root, win = vim.api.nvim_get_current_win(), rows = {} }
  float.name(buf, "remora://tasks")
  float.as_list(list.win)
  float.wrap_text(list.win)
  float.set_heading(
    list.win,
    "Tasks of " .. vim.fs.basename(root),
    "n new · a answer · r review · m merge · ? help"
  )
  map_keys(list, keys)
  open = list
  draw(list)

  local stop = cli.follow(root, { "tasks", "watch" }, function(lines)
    list.listing = cli.decode(lines[#lines]) or list.listing
    draw(list)
    task_log.keep_up(list.listing and list.listing.tasks or {})
  end, function(problem)
    list.listing = list.listing or { tasks = {}, problems = {} }
    table.insert(list.listing.problems, "The list has stopped. :RemoraTasks starts it again. " .. (problem or ""))
    draw(list)
  end)
  local function on_close()
    open = open ~= list and open or nil
    stop()
  end
  vim.api.nvim_create_autocmd("BufUnload", { buffer = buf, callback = on_close })
  vim.api.nvim_create_autocmd("WinClosed", { pattern = tostring(list.win), once = true, callback = on_close })
end

return M
