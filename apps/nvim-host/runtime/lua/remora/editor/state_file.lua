-- What the user has written and not yet sent, as JSON under Neovim's state folder.
local M = {}

---@param folder string
---@param key string Any text
---@return string path With no extension
function M.path(folder, key)
  return ("%s/remora/%s/%s"):format(vim.fn.stdpath("state"), folder, vim.fn.sha256(key):sub(1, 16))
end

---@param file string
---@return any value Nil if it cannot be read
function M.read(file)
  local ok, stored = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(file)))
  end)
  return ok and stored or nil
end

---Replaces the file whole or not at all.
---@param file string
---@param value unknown
---@return boolean ok
---@return string? problem
function M.write(file, value)
  local temporary = ("%s.%d"):format(file, vim.uv.os_getpid())
  return pcall(function()
    vim.fn.mkdir(vim.fs.dirname(file), "p", "0o700")
    assert(vim.fn.writefile({ vim.json.encode(value) }, temporary, "s") == 0)
    assert(vim.uv.fs_rename(temporary, file))
  end)
end

return M
