-- Terminal agents: who they are, from the status daemon, and pasting into their panes.
local rpc = require("remora.host.rpc")
local text = require("remora.editor.text")

local MAX_SOCKET_PATH_BYTES = 96

local M = {}

---@class remora.TerminalAgent
---@field agent string
---@field session string
---@field state string
---@field reason? string
---@field pane? string
---@field server? string
---@field cwd? string

---The same path as `statusSocketPath` of packages/config gives.
---@return string
function M.socket()
  local given = vim.env.AGENT_STATUS_SOCKET or "~/.config/agents/agent-status.sock"
  local path = vim.fs.normalize(vim.fn.fnamemodify(given, ":p"), { expand_env = false })
  return #path <= MAX_SOCKET_PATH_BYTES and path
    or ("/tmp/remora-%d/%s.sock"):format(vim.uv.getuid(), vim.fn.sha256(path):sub(1, 16))
end

---Remora's own turns and tasks show in the bar too, but read no keys.
---@param agent remora.TerminalAgent
local function takes_input(agent)
  local is_this_pane = agent.pane == vim.env.TMUX_PANE
    and (not agent.server or vim.startswith(vim.env.TMUX or "", agent.server .. ","))
  return agent.pane ~= nil and not is_this_pane and agent.agent ~= "remora" and agent.agent ~= "task"
end

---@param done fun(agents: remora.TerminalAgent[]) Gets none if no daemon runs
function M.list(done)
  local socket = M.socket()
  local stat = vim.uv.fs_lstat(socket)
  if not stat or stat.uid ~= vim.uv.getuid() then
    return done({})
  end
  rpc.connect(socket, { on_call = function() end, on_close = function() end }, function(_, connection)
    if not connection then
      return done({})
    end
    connection:request("status", {}, function(_, status)
      connection:close()
      local agents = {}
      for _, session in ipairs(status and status.sessions or {}) do
        vim.list_extend(agents, vim.tbl_filter(takes_input, session.agents))
      end
      done(agents)
    end)
  end)
end

---Pastes as a terminal would, and presses no Enter. Control characters, which could end the paste, become escapes.
---@param agent remora.TerminalAgent
---@param content string
---@param done fun(problem?: string)
function M.paste(agent, content, done)
  if vim.fn.executable("tmux") == 0 then
    return done("tmux is not on Neovim's PATH.")
  elseif not agent.pane:match("^%%%d+$") then
    return done(("%s is not the id of a tmux pane."):format(agent.pane))
  end
  local name = "remora-" .. vim.uv.os_getpid()
  local argv = agent.server and { "tmux", "-S", agent.server } or { "tmux" }
  vim.list_extend(argv, { "has-session", "-t", agent.pane, ";", "load-buffer", "-b", name, "-", ";" })
  vim.list_extend(argv, { "paste-buffer", "-p", "-d", "-b", name, "-t", agent.pane })
  local on_exit = vim.schedule_wrap(function(exit)
    done(exit.code ~= 0 and "tmux could not paste: " .. vim.trim(exit.stderr) or nil)
  end)
  vim.system(argv, { stdin = text.printable(content), timeout = 10000 }, on_exit)
end

return M
