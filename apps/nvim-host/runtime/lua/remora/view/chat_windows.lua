-- The chat's two windows: the history, and the input below it. They come and go together.
local config = require("remora.editor.config")
local draft = require("remora.editor.draft")
local float = require("remora.editor.float")
local panel = require("remora.view.panel")
local selection = require("remora.buffer.selection")

local MIN_WIDTH = 50
---With less than this left for the code, the panel and the chat take turns.
local CODE_WIDTH = 60
local INPUT_LINES = 3

---@class remora.ChatWindows
---@field history integer A window, as is `input`
---@field input integer
---@field history_buf integer
---@field input_buf integer
---@field has_hidden_panel boolean
local Windows = {}
Windows.__index = Windows

---Half the editor, within the option, and more than half of a narrow one.
---@return integer
local function width()
  local columns = vim.o.columns
  return math.min(config.options.chat.width, math.max(math.floor(columns / 2), math.min(MIN_WIDTH, columns - 25)))
end

---@return integer? width Nil if the editor has no room for both
local function width_beside_panel()
  local options = config.options.sidepanel
  local room = vim.o.columns - options.width - CODE_WIDTH
  return options.position ~= "float" and room >= math.min(MIN_WIDTH, width()) and math.min(room, width()) or nil
end

---@param win integer
local function set_options(win)
  float.as_list(win)
  float.wrap_text(win)
  local options = vim.wo[win][0]
  options.cursorline, options.scrolloff, options.winfixwidth, options.fillchars = false, 0, true, "eob: "
  vim.bo[vim.api.nvim_win_get_buf(win)].formatlistpat = [[^\s*\([•!?*+-]\|\d\+\.\) ]]
  options.breakindentopt = "min:8,list:-1"
end

---@param filetype string
---@param name string
---@param placement vim.api.keyset.win_config
---@return integer win
---@return integer buf
local function split(filetype, name, placement)
  local buf = float.scratch(filetype)
  float.name(buf, name)
  vim.b[buf].remora_sidebar = true
  local win = vim.api.nvim_open_win(buf, false, placement)
  set_options(win)
  return win, buf
end

---Opens them without moving the focus.
---@return remora.ChatWindows
function Windows.open()
  local self = setmetatable({}, Windows)
  self.has_hidden_panel = panel.is_open() and not width_beside_panel()
  if self.has_hidden_panel then
    panel.close()
  end
  local side =
    { split = config.options.chat.position, win = -1, width = panel.is_open() and width_beside_panel() or width() }
  self.history, self.history_buf = split("remora-chat", "remora://chat", side)
  vim.bo[self.history_buf].undolevels, vim.bo[self.history_buf].modifiable = -1, false
  local options = vim.wo[self.history][0]
  options.conceallevel, options.concealcursor, options.winfixheight = 2, "nc", false
  options.statusline = " <CR> go to path:line%=? help "

  local below = { split = "below", win = self.history, height = INPUT_LINES + 1 }
  self.input, self.input_buf = split("", "remora://message", below)
  -- Loading Markdown's support stalls the editor, so that waits until the user comes to write.
  vim.api.nvim_create_autocmd("BufEnter", {
    buffer = self.input_buf,
    once = true,
    nested = true,
    callback = function()
      vim.bo[self.input_buf].filetype = "markdown"
      set_options(self.input)
      vim.wo[self.input][0].conceallevel = 0
    end,
  })
  vim.wo[self.input][0].statusline, vim.wo[self.input][0].conceallevel = " <C-s> send%=<Esc>q close ", 0
  draft.edit_in(self.input_buf)
  return self
end

function Windows:is_whole()
  return vim.api.nvim_win_is_valid(self.history)
    and vim.api.nvim_win_is_valid(self.input)
    and vim.api.nvim_win_get_buf(self.history) == self.history_buf
    and vim.api.nvim_win_get_buf(self.input) == self.input_buf
end

function Windows:is_in_this_tab()
  return self:is_whole() and vim.api.nvim_win_get_tabpage(self.history) == vim.api.nvim_get_current_tabpage()
end

function Windows:has_focus()
  return vim.list_contains({ self.history_buf, self.input_buf }, vim.api.nvim_get_current_buf())
end

function Windows:close()
  if self:has_focus() then
    vim.api.nvim_set_current_win(selection.file_window())
  end
  for _, buf in ipairs({ self.input_buf, self.history_buf }) do
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      float.dismiss(win)
    end
  end
end

---@return boolean fits
function Windows:narrow_for_panel()
  local narrower = width_beside_panel()
  if narrower then
    vim.api.nvim_win_set_width(self.history, math.min(narrower, vim.api.nvim_win_get_width(self.history)))
  end
  return narrower ~= nil
end

---Lets the input grow with its text, up to a third of the editor.
function Windows:fit_input()
  local needed = math.min(vim.api.nvim_win_text_height(self.input, {}).all, math.floor(vim.o.lines / 3))
  -- The heading takes a line.
  vim.api.nvim_win_set_height(self.input, math.max(needed, INPUT_LINES) + 1)
  if needed <= vim.fn.winheight(self.input) then
    vim.api.nvim_win_call(self.input, function()
      vim.fn.winrestview({ topline = 1, skipcol = 0 })
    end)
  end
end

function Windows:start_typing()
  vim.api.nvim_set_current_win(self.input)
  vim.api.nvim_win_set_cursor(self.input, { vim.api.nvim_buf_line_count(self.input_buf), 0 })
  vim.cmd.startinsert({ bang = true })
end

return Windows
