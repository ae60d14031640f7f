-- Terminal agents: who they are, from the status daemon, and pasting into their panes.
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local roots = require("remora.host.root")
local rpc = require("remora.host.rpc")
local text = require("remora.editor.text")

local MAX_SOCKET_PATH_BYTES = 96

local M = {}

---@class remora.TerminalAgent
---@field agent_id string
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

---@param method string
---@param params table
---@param done fun(failure?: remora.Failure, result?: any) Gets neither if no daemon runs
local function ask_daemon(method, params, done)
  local socket = M.socket()
  local stat = vim.uv.fs_lstat(socket)
  if not stat or stat.uid ~= vim.uv.getuid() then
    return done()
  end
  rpc.connect(socket, { on_call = function() end, on_close = function() end }, function(_, connection)
    if not connection then
      return done()
    end
    connection:request(method, params, function(failure, result)
      connection:close()
      done(failure, result)
    end)
  end)
end

---@param done fun(agents: remora.TerminalAgent[]) Gets none if no daemon runs
function M.list(done)
  ask_daemon("status", {}, function(_, status)
    local agents = {}
    for _, session in ipairs(status and status.sessions or {}) do
      vim.list_extend(agents, vim.tbl_filter(takes_input, session.agents))
    end
    done(agents)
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
  -- In copy mode tmux does not bracket a paste, so each line end would be an Enter.
  vim.list_extend(argv, { "copy-mode", "-q", "-t", agent.pane, ";" })
  vim.list_extend(argv, { "display-message", "-p", "-t", agent.pane, "#{pane_input_off}", ";" })
  vim.list_extend(argv, { "load-buffer", "-b", name, "-", ";" })
  vim.list_extend(argv, { "paste-buffer", "-p", "-d", "-b", name, "-t", agent.pane })
  local on_exit = vim.schedule_wrap(function(exit)
    local problem = exit.code ~= 0 and vim.trim(exit.stderr)
      or vim.trim(exit.stdout) == "1" and "the pane takes no input."
    done(problem and "tmux could not paste: " .. problem or nil)
  end)
  vim.system(argv, { stdin = text.printable(content), timeout = 10000 }, on_exit)
end

---@param agent remora.TerminalAgent
local function describe(agent)
  local folder = agent.cwd and "  " .. vim.fn.fnamemodify(agent.cwd, ":~") or ""
  return ("%s in %s %s (%s)%s"):format(agent.agent, agent.session, agent.pane, agent.reason or agent.state, folder)
end

---Asks which agent to paste into, unless `is_wanted` knows one that is still running.
---@param on_choice fun(target: remora.TerminalAgent) Not called if a paste would not reach its prompt
---@param is_wanted? fun(agent: remora.TerminalAgent): boolean
function M.choose(on_choice, is_wanted)
  ---@param target remora.TerminalAgent
  local function take(target)
    ask_daemon("check_paste", { agent_id = target.agent_id }, function(failure)
      if failure and (failure.code == "moved_on" or failure.code == "pane_unavailable") then
        return notice.warn(("Nothing was pasted into %s. %s"):format(target.agent, failure.message))
      elseif failure and target.reason == "permission" then
        -- An older daemon lacks the method.
        return notice.warn(target.agent .. " is asking for permission. Answer that first.")
      end
      on_choice(target)
    end)
  end
  M.list(function(agents)
    local wanted = is_wanted and vim.iter(agents):find(is_wanted)
    if wanted then
      take(wanted)
    elseif #agents == 0 then
      notice.warn("No terminal agent is running in tmux. `remora setup` makes them known.")
    else
      prompt.choose("Paste into", agents, describe, take)
    end
  end)
end

---What goes before a project's paths. An agent that works in another folder needs whole ones.
---@param target remora.TerminalAgent
---@param root string
function M.path_prefix(target, root)
  return target.cwd and roots.real(target.cwd) ~= root and root .. "/" or ""
end

---Claude Code folds a long paste away, and tells its model that it was pasted. So the user's words go by themselves.
---@param target remora.TerminalAgent
---@param message string
---@param context string
---@param on_pasted? fun()
function M.deliver(target, message, context, on_pasted)
  M.paste(target, message ~= "" and message .. "\n\n" or context, function(problem)
    if problem then
      return notice.error(problem)
    elseif message ~= "" then
      return M.deliver(target, "", context, on_pasted)
    end
    notice.info(("Pasted into %s in %s. Press Enter there to send it."):format(target.agent, target.session))
    if on_pasted then
      on_pasted()
    end
  end)
end

return M
