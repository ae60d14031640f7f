-- Runs the `remora` command that is installed beside the plugin, for what needs no host. Nothing here waits.
local launch = require("remora.host.launch")
local text = require("remora.editor.text")

local M = {}

---@class remora.CliResult
---@field ok boolean
---@field value? table The JSON that it printed
---@field said string What it wrote to standard error

---@param root string
---@param args string[]
---@param options vim.SystemOpts
---@param on_exit fun(exit: {code: integer, signal?: integer, stdout?: string, stderr?: string})
---@return vim.SystemObj?
local function start(root, args, options, on_exit)
  on_exit = vim.schedule_wrap(on_exit)
  local problem = launch.installation_problem()
  if problem then
    return on_exit({ code = 1, stderr = problem })
  end
  local script = launch.attach_script():gsub("/nvim%-host/dist/attach%.cjs$", "/cli/bin/remora.js")
  options.cwd = root
  local ok, process = pcall(vim.system, vim.list_extend({ launch.node(), script }, args), options, on_exit)
  if not ok then
    return on_exit({ code = 1, stderr = ("Cannot run Node in %s (%s)"):format(root, process) })
  end
  return process
end

---@param json string
---@return table?
function M.decode(json)
  local ok, value = pcall(vim.json.decode, json, { luanil = { object = true } })
  return ok and type(value) == "table" and value or nil
end

---Runs a command with `--json`. It goes on to its end even if Neovim ends first.
---@param root string
---@param args string[]
---@param input? string For its standard input
---@param done fun(result: remora.CliResult)
function M.run(root, args, input, done)
  local options = { stdin = input and text.as_utf8(input), detach = true }
  start(root, vim.list_extend(vim.list_slice(args), { "--json" }), options, function(exit)
    local ok, said = exit.code == 0 and exit.signal == 0, vim.trim(exit.stderr or "")
    done({ ok = ok, value = M.decode(exit.stdout or ""), said = said })
  end)
end

---Runs a command that prints for as long as something lasts.
---@param root string
---@param args string[]
---@param on_lines fun(lines: string[]) Gets whole lines only
---@param on_end fun(problem?: string) Not called once it has been stopped
---@return fun() stop
function M.follow(root, args, on_lines, on_end)
  local rest, is_stopped = "", false
  local on_output = vim.schedule_wrap(function(_, chunk)
    local lines = text.lines(rest .. (chunk or ""))
    rest = table.remove(lines)
    if #lines > 0 and not is_stopped then
      on_lines(lines)
    end
  end)
  -- Its standard input stays open, and so tells it when Neovim has gone.
  local process = start(root, args, { stdin = true, stdout = on_output }, function(exit)
    if not is_stopped then
      is_stopped = true
      on_end((exit.code ~= 0 or exit.signal ~= 0) and vim.trim(exit.stderr or "") or nil)
    end
  end)
  return function()
    if process and not is_stopped then
      process:kill("sigterm")
    end
    is_stopped = true
  end
end

return M
