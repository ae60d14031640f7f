-- The panel's windows: at most one in each tab page, all on one buffer.
local config = require("remora.editor.config")
local float = require("remora.editor.float")

local M = {}

---@param buf? integer
---@return integer? win The panel's window in this tab page
function M.find(buf)
  local win = buf and vim.api.nvim_buf_is_valid(buf) and vim.fn.bufwinid(buf) or -1
  return win ~= -1 and win or nil
end

---@return vim.api.keyset.win_config
local function placement()
  local options = config.options.sidepanel
  local width = math.max(math.min(options.width, vim.o.columns - 20), math.min(options.width, 10))
  if options.position ~= "float" then
    return { split = options.position, win = -1, width = width, style = "minimal" }
  end
  return {
    relative = "editor",
    anchor = "NE",
    row = 0,
    col = vim.o.columns,
    width = width,
    height = math.max(vim.o.lines - vim.o.cmdheight - 3, 1),
    style = "minimal",
    border = "rounded",
    zindex = 40,
  }
end

---Opens it without moving the focus.
---@param buf integer
---@return integer win
function M.open(buf)
  local win = vim.api.nvim_open_win(buf, false, placement())
  local options = vim.wo[win][0]
  options.winfixwidth, options.winfixbuf = true, true
  options.scrolloff, options.diff, options.scrollbind, options.cursorbind = 0, false, false, false
  options.winbar, options.statusline = "", " Remora%=? help "
  float.wrap_text(win)
  return win
end

---@param win integer
function M.resize(win)
  if vim.api.nvim_win_get_config(win).relative ~= "" and config.options.sidepanel.position == "float" then
    local placed = placement()
    placed.style = nil
    vim.api.nvim_win_set_config(win, placed)
  end
end

---Names the agent above the text while the header is scrolled out of sight.
---@param win integer
---@param name string
---@return boolean has_changed
function M.label(win, name)
  local label = vim.fn.line("w0", win) > 1 and "%#RemoraHeading#" .. name:gsub("%%", "%%%%") or ""
  local has_changed = vim.wo[win].winbar ~= label
  if has_changed and vim.api.nvim_win_get_height(win) > 2 then
    vim.wo[win][0].winbar = label
  end
  return has_changed
end

---@param win integer
---@param to "top"|"end"
function M.scroll(win, to)
  local last = vim.api.nvim_buf_line_count(vim.api.nvim_win_get_buf(win))
  vim.api.nvim_win_set_cursor(win, to == "top" and { 1, 0 } or { last, 0 })
  vim.api.nvim_win_call(win, function()
    if to == "top" then
      vim.fn.winrestview({ topline = 1, skipcol = 0 })
    else
      vim.fn.cursor(last, vim.fn.col("$"))
      -- A longer text may have left the view far down, with empty rows below the end.
      if vim.fn.winline() < vim.fn.winheight(0) - 1 then
        vim.fn.winrestview({ topline = 1, skipcol = 0 })
        vim.fn.winline()
      end
    end
  end)
end

return M
