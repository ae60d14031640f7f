-- Messages to the user. Most arrive while they type, so none may end in a "Press ENTER" prompt, which eats a key.
local text = require("remora.editor.text")

local M = {}

local HIGHLIGHTS = { [vim.log.levels.WARN] = "WarningMsg", [vim.log.levels.ERROR] = "ErrorMsg" }

---Whether a function such as `vim.notify` is still Neovim's, and no plugin's.
---@param implementation function
function M.is_builtin(implementation)
  local source = debug.getinfo(implementation, "S").source
  return source:match("^@?vim/") ~= nil or source:find("/runtime/lua/vim/", 1, true) ~= nil
end

---@type [string, integer][]
local waiting = {}

local function echo_waiting()
  -- The last line is taken while the user types a command or reads a prompt, and by "-- INSERT --".
  if vim.api.nvim_get_mode().mode:find(vim.o.showmode and "^[^n]" or "^[cr]") then
    vim.defer_fn(echo_waiting, 100)
    return
  end
  local notices, shortmess = waiting, vim.o.shortmess
  waiting = {}
  -- With "T", :echomsg fits a message to the line and keeps all of it in :messages.
  vim.opt.shortmess:append("T")
  for _, notice in ipairs(notices) do
    vim.g.remora_notice = "Remora: " .. text.one_line(notice[1])
    vim.cmd("redraw | echohl " .. (HIGHLIGHTS[notice[2]] or "None") .. " | echomsg g:remora_notice | echohl None")
  end
  vim.g.remora_notice, vim.o.shortmess = nil, shortmess
end

---@param message string
---@param level integer
local function show(message, level)
  if not M.is_builtin(vim.notify) then
    vim.notify(text.printable(message), level, { title = "Remora" })
    return
  end
  table.insert(waiting, { message, level })
  if #waiting == 1 then
    vim.schedule(echo_waiting)
  end
end

---@param message string
function M.info(message)
  show(message, vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  show(message, vim.log.levels.WARN)
end

---@param message string
function M.error(message)
  show(message, vim.log.levels.ERROR)
end

return M
