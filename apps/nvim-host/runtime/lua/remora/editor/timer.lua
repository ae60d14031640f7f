-- Debouncing and throttling, with callbacks on the main loop.
local M = {}

---@param milliseconds integer
---@param work fun()
---@param restarts boolean
---@return fun()
local function delayed(milliseconds, work, restarts)
  local timer = assert(vim.uv.new_timer())
  local run = vim.schedule_wrap(work)
  return function()
    if restarts or not timer:is_active() then
      timer:start(milliseconds, 0, run)
    end
  end
end

---Runs `work` once the calls have paused for that long.
---@param milliseconds integer
---@param work fun()
function M.debounce(milliseconds, work)
  return delayed(milliseconds, work, true)
end

---Runs `work` that long after a call, once for all the calls in between.
---@param milliseconds integer
---@param work fun()
function M.throttle(milliseconds, work)
  return delayed(milliseconds, work, false)
end

return M
