-- Which project a file belongs to, if any. A host indexes its whole root, so a stray file must not get one.
local M = {}

local MARKERS = vim.list_extend({ "remora.yaml", ".jj" }, require("remora.host.markers"))
local NOT_SOURCE = { "node_modules", "site-packages", "dist-packages", ".git", ".jj" }
local SHARED = { "/tmp", "/var", "/var/tmp", "/dev/shm", "/etc", "/opt", "/usr", "/usr/local", "/mnt", "/media" }
local IN_HOME = { "", "Desktop", "Documents", "Downloads", ".cache", ".config", ".local", ".local/share" }

---The path with symlinks resolved, as the host knows it. The file need not exist yet.
---@param path string Absolute
---@return string
function M.real(path)
  local parent = vim.fs.dirname(path)
  return vim.uv.fs_realpath(path) or parent == path and path or vim.fs.joinpath(M.real(parent), vim.fs.basename(path))
end

---@param folder string
---@param path string
function M.contains(folder, path)
  return folder == "/" or vim.startswith(path .. "/", folder .. "/")
end

---@param folder string
local function is_too_broad(folder)
  local home = M.real(vim.uv.os_homedir() or "/")
  local places = vim.list_extend({ vim.uv.os_tmpdir() }, SHARED)
  for _, name in ipairs(IN_HOME) do
    table.insert(places, vim.fs.joinpath(home, name))
  end
  return M.contains(folder, home) or vim.iter(places):map(M.real):find(folder) ~= nil
end

---@param start string
---@param names string[]
---@return string?
local function nearest_with(start, names)
  for folder in vim.fs.parents(vim.fs.joinpath(start, "_")) do
    for _, name in ipairs(names) do
      if vim.uv.fs_stat(vim.fs.joinpath(folder, name)) then
        return folder
      end
    end
  end
end

---Git's top level. Outside git: a root that is in use, else the nearest folder that looks like a project's,
---else the working directory.
---@param folder string A real path
---@param in_use string[]
---@return string? root
---@return string? why_not
function M.find(folder, in_use)
  local function holds_folder(candidate)
    return M.contains(candidate, folder) and not is_too_broad(candidate)
  end
  local repository = nearest_with(folder, { ".git" })
  local root = repository
    or vim.iter(in_use):find(holds_folder)
    or vim.iter({ nearest_with(folder, MARKERS) or "/", M.real(vim.fn.getcwd()) }):find(holds_folder)
  for _, name in ipairs(NOT_SOURCE) do
    if (folder .. "/"):find("/" .. name .. "/", repository and #repository or 1, true) then
      return nil, ("Remora leaves the files in %s alone."):format(name)
    end
  end
  if repository and is_too_broad(repository) then
    return nil, ("Remora does not index all of %s. Run `git init` in the project's own folder."):format(repository)
  elseif not root then
    return nil, "This is no project's folder. Run `git init` in the project, or :RemoraConnect FOLDER."
  end
  return root
end

return M
