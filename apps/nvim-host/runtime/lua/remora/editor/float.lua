-- Scratch buffers, and the floating windows that show them.
local text = require("remora.editor.text")

local M = {}

---@class remora.FloatOptions
---@field title string
---@field hint string The keys, for the footer
---@field filetype string
---@field lines? string[]
---@field height? integer By default, as much as the lines need
---@field is_editable? boolean

---@param filetype string
---@return integer buf
function M.scratch(filetype)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.b[buf].remora_window = true
  vim.bo[buf].bufhidden = "wipe"
  vim.bo[buf].modeline = false
  vim.bo[buf].filetype = filetype
  return buf
end

---A restored session leaves empty buffers under our names.
---@param buf integer
---@param name string
function M.name(buf, name)
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(other) == name then
      vim.api.nvim_buf_delete(other, { force = true })
    end
  end
  vim.api.nvim_buf_set_name(buf, name)
end

---@param buf integer
---@param keys table<string, [fun(), string]> Each key's action and description
function M.map(buf, keys)
  for lhs, key in pairs(keys) do
    vim.keymap.set("n", lhs, key[1], { buffer = buf, nowait = true, desc = key[2] })
  end
end

---Maps a key, unless a FileType autocmd of the user's has.
---@param buf integer
---@param lhs string
---@param desc string
---@param run fun()
function M.offer(buf, lhs, desc, run)
  local is_taken = vim.api.nvim_buf_call(buf, function()
    return vim.fn.maparg(lhs, "n", false, true).buffer == 1
  end)
  M.map(buf, is_taken and {} or { [lhs] = { run, desc } })
end

---@param win integer
function M.close(win)
  if not vim.api.nvim_win_is_valid(win) then
    return
  end
  vim.api.nvim_win_close(win, true)
end

---Closes a window. The editor's last one cannot close, so it gives way to an empty one.
---@param win integer
function M.dismiss(win)
  if not pcall(M.close, win) then
    vim.api.nvim_open_win(vim.api.nvim_create_buf(true, false), true, { split = "above" })
    M.close(win)
  end
end

---Whether only the panel and the chat would be left of the tab page if the current window closed.
function M.is_last_beside_sidebars()
  local others = vim.tbl_filter(function(win)
    return not vim.b[vim.api.nvim_win_get_buf(win)].remora_sidebar and vim.api.nvim_win_get_config(win).relative == ""
  end, vim.api.nvim_tabpage_list_wins(0))
  return #others == 1 and others[1] == vim.api.nvim_get_current_win()
end

---@param win integer
function M.wrap_text(win)
  local options = vim.wo[win][0]
  options.wrap, options.linebreak, options.breakindent, options.smoothscroll = true, true, true, true
  options.breakindentopt, options.showbreak = "min:8,list:2", "NONE"
  options.foldenable, options.list, options.spell = false, false, false
  vim.bo[vim.api.nvim_win_get_buf(win)].formatlistpat = [[^\s*[●○•←→↑↔!?-] ]]
end

---Gives a window the plain look of a list, whatever options it has taken from the one that it was split from.
---@param win integer
function M.as_list(win)
  local options = vim.wo[win][0]
  options.number, options.relativenumber, options.signcolumn, options.statuscolumn = false, false, "no", ""
  options.wrap, options.list, options.spell, options.foldenable, options.colorcolumn = false, false, false, false, ""
  options.diff, options.scrollbind, options.cursorbind, options.foldcolumn = false, false, false, "0"
  options.cursorline, options.winfixheight, options.winfixbuf, options.scrolloff = true, true, true, 1
end

---@param win integer
---@param title string
function M.set_title(win, title)
  if vim.api.nvim_win_is_valid(win) then
    vim.api.nvim_win_set_config(win, { title = " " .. text.one_line(title) .. " " })
  end
end

---@param win integer
---@param left string Cut short if there is no room
---@param right? string
function M.set_heading(win, left, right)
  local function escape(words)
    return (text.one_line(words):gsub("%%", "%%%%"))
  end
  local heading = (" %s%%<%%= %s "):format(escape(left), escape(right or ""))
  if vim.wo[win].winbar ~= heading then
    vim.wo[win][0].winbar = heading
  end
end

---@param win integer
function M.fit(win)
  local needed = vim.api.nvim_win_text_height(win, {}).all
  local height = math.max(math.min(needed, vim.o.lines - 6), 1)
  local column = math.floor((vim.o.columns - vim.api.nvim_win_get_width(win) - 2) / 2)
  local row = math.max(math.floor((vim.o.lines - height - 4) / 2), 0)
  vim.api.nvim_win_set_config(win, { relative = "editor", row = row, col = column, height = height })
end

---Opens a floating window and enters it. One that only shows text closes on q, on Esc and when it is left.
---@param options remora.FloatOptions
---@return integer buf
---@return integer win
function M.open(options)
  local buf = M.scratch(options.filetype)
  local undolevels = vim.bo[buf].undolevels
  vim.bo[buf].undolevels = -1
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, options.lines or {})
  vim.bo[buf].undolevels = undolevels
  vim.bo[buf].modifiable = options.is_editable == true

  local width = math.max(math.min(vim.o.columns - 6, 78), 1)
  local height = math.max(math.min(options.height or 1, vim.o.lines - 4), 1)
  -- At the bottom, unless that would hide the code at the cursor.
  local low_row = math.max(vim.o.lines - height - 3 - vim.o.cmdheight, 0)
  local cursor_row = vim.fn.win_screenpos(0)[1] + vim.fn.winline() - 1
  local win = vim.api.nvim_open_win(buf, true, {
    relative = "editor",
    style = "minimal",
    border = "rounded",
    width = width,
    height = height,
    row = cursor_row > math.max(low_row - 3, height + 2) and 0 or low_row,
    col = math.floor((vim.o.columns - width - 2) / 2),
    title = " " .. text.one_line(options.title) .. " ",
    footer = " " .. options.hint .. " ",
    footer_pos = "right",
  })
  vim.wo[win].winfixbuf = true
  M.wrap_text(win)
  if not options.height then
    M.fit(win)
  end
  if not options.is_editable then
    local function close()
      M.close(win)
    end
    M.map(buf, { q = { close, "Close" }, ["<Esc>"] = { close, "Close" } })
    vim.api.nvim_create_autocmd("WinLeave", { buffer = buf, callback = vim.schedule_wrap(close) })
  end
  return buf, win
end

---@param title string
---@param keys {[1]: string, [2]: string}[] Each key, and what it does
function M.help(title, keys)
  local lines = vim.tbl_map(function(key)
    return (" %-8s %s"):format(key[1], key[2])
  end, keys)
  M.open({ title = title, hint = "q close", filetype = "", lines = lines })
end

-- A session's script closes all windows but the current one, and must then be able to put its first file there.
vim.api.nvim_create_autocmd("WinClosed", {
  group = vim.api.nvim_create_augroup("remora.float", {}),
  callback = function()
    if vim.g.SessionLoad and vim.b.remora_window then
      vim.wo.winfixbuf = false
    end
  end,
})

return M
