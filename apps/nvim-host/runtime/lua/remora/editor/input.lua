-- A box in which the user writes a message. What is not sent, or is handed back, is in the box the next time.
local float = require("remora.editor.float")
local text = require("remora.editor.text")

---@class remora.Input
---@field draft string
local Input = {}
Input.__index = Input

---@return remora.Input
function Input.new()
  return setmetatable({ draft = "" }, Input)
end

---@param message string
function Input:keep(message)
  self.draft = text.with_paragraph(self.draft, message)
end

---@param title string
---@param on_send fun(message: string)
---@return integer win
function Input:open(title, on_send)
  local buf, win = float.open({
    title = title,
    hint = "<C-s> or <Esc><CR> send · <Esc>q close",
    filetype = "markdown",
    lines = text.lines(self.draft),
    height = 5,
    is_editable = true,
  })
  self.draft = ""
  local is_sent = false
  local function written()
    return vim.trim(table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n"))
  end
  local function close()
    float.close(win)
  end
  local function send()
    local message = written()
    is_sent = true
    close()
    if message ~= "" then
      on_send(message)
    end
  end
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      self:keep(is_sent and "" or written())
    end,
  })
  float.map(buf, { ["<CR>"] = { send, "Send" }, ["<C-s>"] = { send, "Send" }, q = { close, "Close" } })
  vim.keymap.set("i", "<C-s>", "<Esc><C-s>", { buffer = buf, remap = true, desc = "Send" })
  vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
  vim.cmd.startinsert({ bang = true })
  return win
end

return Input
