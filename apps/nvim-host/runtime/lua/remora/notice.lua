-- Messages to the user. Most arrive while they type, so none may end in a "Press ENTER" prompt, which eats a key.
local text = require("remora.text")

local M = {}

local HIGHLIGHTS = { [vim.log.levels.WARN] = "WarningMsg", [vim.log.levels.ERROR] = "ErrorMsg" }

---Whether a function such as `vim.notify` is still Neovim's, and no plugin's.
---@param implementation function
function M.is_builtin(implementation)
  local source = debug.getinfo(implementation, "S").source
  return source:match("^@?vim/") ~= nil or source:find("/runtime/lua/vim/", 1, true) ~= nil
end

---@param message string
---@param level integer
local function show(message, level)
  if not M.is_builtin(vim.notify) then
    vim.notify(text.printable(message), level, { title = "Remora" })
    return
  end
  vim.schedule(function()
    -- With "T" in 'shortmess', :echomsg fits a message to the line and keeps all of it in :messages.
    local shortmess = vim.o.shortmess
    vim.opt.shortmess:append("T")
    vim.g.remora_notice = "Remora: " .. text.one_line(message)
    vim.cmd("redraw | echohl " .. (HIGHLIGHTS[level] or "None") .. " | echomsg g:remora_notice | echohl None")
    vim.g.remora_notice = nil
    vim.o.shortmess = shortmess
  end)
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
