-- What the user is in the middle of. The host answers in its own time, and no answer may change what their keys mean.
local POLL_MILLISECONDS = 50
local PAUSE_MILLISECONDS = 700

local M = {}

---When the user last typed, if they have since their last command to Remora.
---@type integer?
local typed_at

vim.on_key(function(_, typed)
  typed_at = typed ~= "" and vim.uv.now() or typed_at
end, vim.api.nvim_create_namespace("remora.keyboard"))

---Call it as a command starts. The keys up to here asked for its answer, and are no reason to hold that back.
function M.start_command()
  typed_at = nil
end

---An operator, a macro or an autocmd that has yet to end. A script with no screen always seems to be in one.
local function has_unfinished_work()
  return vim.fn.state("omx") ~= "" and #vim.api.nvim_list_uis() > 0
end

---A command that is under way holds positions that a change would not move: the start of an operator, of a selection
---or of a block insert, line numbers on the command line, or the text that a formatter has read.
---@param buf integer
function M.may_change(buf)
  local mode = vim.api.nvim_get_mode().mode
  -- A second chat should build on the first one's edit.
  local is_chatting = mode == "c" and vim.startswith(vim.fn.getcmdline(), "RemoraChat ")
  local is_at_rest = buf ~= vim.api.nvim_get_current_buf() or mode == "n" or mode == "i" or is_chatting
  return is_at_rest and not has_unfinished_work()
end

---Whether keys are commands now, and none is half typed.
function M.is_in_normal_mode()
  return vim.list_contains({ "n", "nt" }, vim.api.nvim_get_mode().mode) and not has_unfinished_work()
end

---@param is_ready fun(): boolean
---@param work fun()
local function when(is_ready, work)
  if is_ready() then
    return work()
  end
  vim.defer_fn(function()
    when(is_ready, work)
  end, POLL_MILLISECONDS)
end

---Runs what changes a buffer: at once, or when the command that is under way has ended.
---@param buf integer
---@param change fun()
function M.between_commands(buf, change)
  when(function()
    return M.may_change(buf)
  end, change)
end

---Runs what takes the keyboard, with a window or a prompt. If the user has typed on since their command, it waits
---until they pause in Normal mode.
---@param take fun()
function M.at_pause(take)
  when(function()
    return M.is_in_normal_mode() and (not typed_at or vim.uv.now() - typed_at >= PAUSE_MILLISECONDS)
  end, take)
end

return M
