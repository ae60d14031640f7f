-- A task's log in a floating window. It grows while the task runs or is being merged.
local Page = require("remora.editor.page")
local cli = require("remora.host.cli")
local float = require("remora.editor.float")

local M = {}

---@type {id: string, follow: fun()}?
local open

---@param root string
---@param id string
function M.open(root, id)
  local buf, win = float.open({ title = "Log of " .. id, hint = "q close", filetype = "", height = vim.o.lines - 6 })
  local shown, stop = 0, nil

  ---@param lines string[]
  local function append(lines)
    local page = Page.new()
    page:add(table.concat(lines, "\n"))
    local is_at_end = vim.api.nvim_win_get_cursor(win)[1] == vim.api.nvim_buf_line_count(buf)
    vim.bo[buf].modifiable = true
    vim.api.nvim_buf_set_lines(buf, shown == 0 and 0 or -1, -1, false, page.lines)
    vim.bo[buf].modifiable = false
    if is_at_end then
      vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
    end
  end

  -- The command ends when the task stops. Run again, it starts with the lines that are on show already.
  local function follow()
    if stop then
      return
    end
    local read = 0
    stop = cli.follow(root, { "tasks", "log", id, "--follow" }, function(lines)
      local new = vim.list_slice(lines, math.max(shown - read, 0) + 1)
      read = read + #lines
      if #new > 0 then
        append(new)
        shown = read
      end
    end, function(problem)
      stop = nil
      if problem then
        append({ problem })
      end
    end)
  end

  open = { id = id, follow = follow }
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      open = open and open.follow ~= follow and open or nil
      if stop then
        stop()
      end
    end,
  })
  follow()
end

---Follows the log on show again, if its task has gone on.
---@param tasks remora.Task[]
function M.keep_up(tasks)
  for _, task in ipairs(tasks) do
    if open and open.id == task.id then
      open.follow()
    end
  end
end

return M
