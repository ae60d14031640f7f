-- The chat's unsent text. Each editor stores its own, and takes over those that editors which have ended left in the project.
local notice = require("remora.editor.notice")
local state_file = require("remora.editor.state_file")
local text = require("remora.editor.text")
local timer = require("remora.editor.timer")

local SAVE_MILLISECONDS = 300

local M = {}

local kept = ""
---The input, which holds the text in place of `kept` while it is open.
---@type integer?
local input
---@type string?
local file
local has_warned = false

---@return string
function M.get()
  return input and table.concat(vim.api.nvim_buf_get_lines(input, 0, -1, false), "\n") or kept
end

---@return boolean is_stored
local function save()
  local written = M.get()
  if not file then
    return false
  elseif not written:find("%S") then
    os.remove(file)
    return true
  end
  local ok, problem = state_file.write(file, written)
  if not ok and not has_warned then
    has_warned = true
    notice.warn("The chat's draft lasts only until Neovim ends, since it cannot be stored. " .. tostring(problem))
  end
  return ok
end

local save_soon = timer.throttle(SAVE_MILLISECONDS, save)

---@param written string
function M.set(written)
  kept = written
  if input then
    vim.api.nvim_buf_set_lines(input, 0, -1, false, text.lines(written))
  end
  save_soon()
end

---Adds a message that no agent answered, after what the user has written since.
---@param message string
function M.keep(message)
  local written = M.get()
  local joined = text.with_paragraph(written:find("%S") and written or "", message)
  if joined ~= written then
    M.set(joined)
  end
end

---@param root string The project that the text is for from now on
function M.belongs_to(root)
  local stem = state_file.path("drafts", root)
  local own = ("%s-%d.json"):format(stem, vim.uv.os_getpid())
  if own == file then
    return
  end
  local folder, taken = vim.fs.dirname(stem), { file }
  for name in vim.fs.dir(folder) do
    local pid, path = tonumber(name:match("^" .. vim.fs.basename(stem) .. "%-(%d+)%.json$")), folder .. "/" .. name
    local left = pid and (path == own or not vim.uv.kill(pid, 0)) and state_file.read(path)
    if type(left) == "string" then
      M.keep(left)
      table.insert(taken, path ~= own and path or nil)
    end
  end
  file = own
  for _, path in pairs(save() and taken or {}) do
    os.remove(path)
  end
end

---Puts the text in a buffer, and follows it for as long as the buffer lives.
---@param buf integer
function M.edit_in(buf)
  local undolevels = vim.bo[buf].undolevels
  vim.bo[buf].undolevels = -1
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, text.lines(M.get()))
  vim.bo[buf].undolevels = undolevels
  input = buf
  vim.api.nvim_buf_attach(buf, false, { on_lines = save_soon })
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      if input == buf then
        kept, input = M.get(), nil
        save()
      end
    end,
  })
end

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("remora.draft", {}),
  callback = function()
    save()
  end,
})

return M
