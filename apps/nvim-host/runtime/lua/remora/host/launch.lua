-- Finds a project's host, or starts it, and opens a connection.
local config = require("remora.editor.config")
local rpc = require("remora.host.rpc")

local M = {}

local START_MILLISECONDS = 20000
local RETRY_MILLISECONDS = 50
-- Resolved now, since an upgrade may move this file while Neovim runs.
local THIS_FILE = assert(vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))

---@return string
function M.node()
  local data = vim.env.XDG_DATA_HOME or ""
  local chosen = vim.fs.normalize((vim.startswith(data, "/") and data or "~/.local/share") .. "/remora/bin/node")
  return vim.fn.executable(chosen) == 1 and chosen or "node"
end

---The script that finds or starts a host. It lies beside the plugin's real folder, which may be installed as a link.
---@return string
function M.attach_script()
  return (THIS_FILE:gsub("/[^/]+/lua/remora/host/launch%.lua$", "/dist/attach.cjs"))
end

---@return string?
function M.installation_problem()
  if vim.fn.executable(M.node()) == 0 then
    return "Node is not on Neovim's PATH. Install Node 20 or later, or run `remora setup nvim`."
  elseif not vim.uv.fs_stat(M.attach_script()) then
    return ("%s is missing. Run `node scripts/build.js` in Remora's folder."):format(M.attach_script())
  end
end

---@param root string
---@param socket? string
---@param may_start boolean
---@param done fun(problem?: string, socket?: string)
local function locate(root, socket, may_start, done)
  local problem = M.installation_problem()
  if problem then
    return done(problem)
  elseif not vim.uv.fs_stat(root) then
    return done(("%s was moved or deleted. Try again in a file of its new place."):format(root))
  end
  local argv = { M.node(), M.attach_script(), "--root", root }
  vim.list_extend(argv, socket and { "--socket", socket } or {})
  vim.list_extend(argv, may_start and {} or { "--no-start" })
  local on_exit = vim.schedule_wrap(function(exit)
    local ok, found = pcall(vim.json.decode, exit.stdout)
    if exit.code == 0 and ok then
      return done(nil, found.socket)
    end
    done(exit.stderr ~= "" and vim.trim(exit.stderr) or "The host did not start. Try `remora serve` in " .. root)
  end)
  local ok, failure = pcall(vim.system, argv, { cwd = root, timeout = 2 * START_MILLISECONDS }, on_exit)
  if not ok then
    done(("Cannot run Node in %s (%s)"):format(root, failure))
  end
end

---Runs the user's `cmd`, and tries the address until it answers.
---@param cmd string[]
---@param root string
---@param address string
---@param handlers remora.RpcHandlers
---@param done fun(problem?: string, rpc?: remora.Rpc)
local function start_own(cmd, root, address, handlers, done)
  local process, status, failure
  ---@diagnostic disable-next-line: missing-fields
  process, failure = vim.uv.spawn(cmd[1], { args = { unpack(cmd, 2) }, cwd = root, detached = true }, function(code)
    status = code
    assert(process):close()
  end)
  if not process then
    return done(("Cannot run %s, the `cmd` of setup() (%s)"):format(cmd[1], failure))
  end
  process:unref()
  local deadline = vim.uv.now() + START_MILLISECONDS
  local function try()
    local has_failed = status ~= nil and status ~= 0
    rpc.connect(address, handlers, function(problem, connection)
      if connection or vim.uv.now() > deadline then
        done(problem, connection)
      elseif has_failed then
        done(("`%s`, the `cmd` of setup(), exited with status %d"):format(table.concat(cmd, " "), status))
      else
        vim.defer_fn(try, RETRY_MILLISECONDS)
      end
    end)
  end
  try()
end

---@param root string
---@param handlers remora.RpcHandlers
---@param done fun(problem?: string, rpc?: remora.Rpc)
function M.open(root, handlers, done)
  local socket, cmd = config.options.socket, config.options.cmd
  local is_tcp = socket and rpc.tcp_address(socket)
  if socket and not is_tcp then
    socket = vim.fs.normalize(socket)
    socket = vim.startswith(socket, "/") and socket or vim.fs.joinpath(root, socket)
  end

  ---@param address string
  ---@param otherwise fun(problem: string)
  local function dial(address, otherwise)
    rpc.connect(address, handlers, function(problem, connection)
      if problem then
        return otherwise(problem)
      end
      done(nil, connection)
    end)
  end

  ---@param problem? string
  ---@param address? string
  local function dial_or_run_cmd(problem, address)
    if not address then
      return done(problem)
    end
    dial(address, function(refusal)
      if not cmd then
        return done(refusal .. (is_tcp and ". Start the host with `remora serve --tcp PORT`." or ""))
      end
      start_own(cmd, root, address, handlers, done)
    end)
  end

  local function find_host()
    locate(root, socket, not cmd, dial_or_run_cmd)
  end

  if is_tcp then
    dial_or_run_cmd(nil, socket)
  elseif socket then
    dial(socket, find_host)
  else
    find_host()
  end
end

return M
