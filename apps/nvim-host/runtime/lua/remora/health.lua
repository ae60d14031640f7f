-- `:checkhealth remora`, which Neovim finds by this module's name.
local bridge = require("remora.host.bridge")
local config = require("remora.editor.config")
local launch = require("remora.host.launch")
local terminal = require("remora.actions.terminal")

local ANSWER_MILLISECONDS = 3000

local M = {}

local function check_installation()
  vim.health.start("Installation")
  vim.health.ok("Neovim " .. tostring(vim.version()))
  local problem = launch.installation_problem()
  if problem then
    return vim.health.error(problem)
  end
  local version = vim.trim(vim.system({ launch.node(), "--version" }):wait(ANSWER_MILLISECONDS).stdout or "")
  if (tonumber(version:match("^v(%d+)")) or 0) >= 20 then
    vim.health.ok(("Node %s (%s)"):format(version, vim.fn.exepath(launch.node())))
  else
    vim.health.error(("Remora needs Node 20 or later, and %s is %q"):format(vim.fn.exepath(launch.node()), version))
  end
  vim.health.ok("The host is built: " .. vim.fs.dirname(launch.attach_script()))
end

local function check_options()
  vim.health.start("Options")
  for _, problem in ipairs(config.problems) do
    vim.health.error("In setup(), " .. problem)
  end
  if not config.chosen_keymaps then
    vim.health.info("setup() was not called, so there are commands but no keymaps")
  elseif #config.problems == 0 then
    vim.health.ok("setup() has valid options")
  end
end

---@param project remora.Project
local function check_project(project)
  local status, problem
  project:request("swarm.status", {}, function(result)
    status = result
  end, function(failure)
    problem = failure.message
  end)
  vim.wait(ANSWER_MILLISECONDS, function()
    return status ~= nil or problem ~= nil
  end, 10)
  if not status then
    local advice = "Run `remora doctor` in that folder."
    return vim.health.error(("%s: %s"):format(project.root, problem or "the host does not answer"), advice)
  end
  vim.health.ok(("%s: %d agents in %d files, model %s"):format(project.root, status.agents, status.files, status.model))
  for _, message in ipairs(status.notices) do
    vim.health.warn(message)
  end
end

function M.check()
  check_installation()
  check_options()

  vim.health.start("Projects")
  for _, project in vim.spairs(bridge.projects) do
    check_project(project)
  end
  if not next(bridge.projects) then
    vim.health.info("None yet. Open a file in a git repository, or run :RemoraConnect FOLDER")
  end

  vim.health.start("Terminal agents, for :RemoraSend")
  if vim.fn.executable("tmux") == 0 then
    vim.health.info("tmux is not on PATH")
  elseif vim.uv.fs_stat(terminal.socket()) then
    vim.health.ok("The status daemon's socket is " .. terminal.socket())
  else
    vim.health.info("The status daemon is not running. It starts with the first agent, after `remora setup`")
  end
end

return M
