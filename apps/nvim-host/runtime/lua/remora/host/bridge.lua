-- One connection per project, kept up. Requests wait while it connects, and nothing here blocks.
local config = require("remora.editor.config")
local events = require("remora.editor.events")
local launch = require("remora.host.launch")
local notice = require("remora.editor.notice")
local roots = require("remora.host.root")

local HELLO_MILLISECONDS = 30000
---The pauses before each attempt to reconnect. After the last, only a command or a save tries again.
local RETRY_MILLISECONDS = { 100, 500, 2000, 5000, 10000 }
---A connection that lasted this long was no part of a crash loop.
local STABLE_MILLISECONDS = 10000
local RELEASE_MILLISECONDS = 100

---@class remora.Project
---@field root string
---@field state "down"|"connecting"|"ready"
---@field problem? string Why the last attempt to connect failed
---@field is_indexing? boolean
---@field private rpc? remora.Rpc
---@field private queue {run: fun(), fail: fun(failure: remora.Failure)}[]
---@field private told table<string, true>
---@field private retries? integer Set from the loss of a connection on
---@field private ready_at integer
---@field private is_released? boolean Nothing has needed the host since `release`
local Project = {}
Project.__index = Project

local M = {}

---@type table<string, remora.Project>
M.projects = {}

---@alias remora.Answer fun(project: remora.Project, method: string, params: any): any

---@type remora.Answer
local answer

---Says who answers the hosts' calls. It must be set before the first connection.
---@param handler remora.Answer
function M.answer_with(handler)
  answer = handler
end

---@param root string
---@return remora.Project
function M.project(root)
  M.projects[root] = M.projects[root]
    or setmetatable({ root = root, state = "down", queue = {}, told = {}, ready_at = 0 }, Project)
  return M.projects[root]
end

---The project of a folder that the user named. If there is none, they are told why.
---@param folder string
---@return remora.Project?
function M.for_folder(folder)
  local real = roots.real(vim.fs.normalize(vim.fn.fnamemodify(folder, ":p"), { expand_env = false }))
  if vim.fn.isdirectory(real) == 0 then
    return notice.error(real .. " is not a folder.")
  end
  local root, why_not = roots.find(real, { real })
  if not root then
    return notice.warn(assert(why_not))
  end
  return M.project(root)
end

---@param failure remora.Failure
local function report(failure)
  notice.error(failure.message)
end

---@param path string As the host gave it
---@return string
function Project:absolute(path)
  return vim.startswith(path, "/") and path or vim.fs.joinpath(self.root, path)
end

---@param run fun()
---@param fail? fun(failure: remora.Failure) By default, the user is told
function Project:when_ready(run, fail)
  self.is_released = nil
  if self.state == "ready" then
    return run()
  end
  table.insert(self.queue, { run = run, fail = fail or report })
  self:connect()
end

---Connects if need be.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_failure? fun(failure: remora.Failure) By default, the user is told
---@return fun() cancel
function Project:request(method, params, on_result, on_failure)
  local fail = on_failure or report
  local rpc, id, is_cancelled, is_repeat
  local function run()
    if is_cancelled then
      return fail({ code = "cancelled", message = "Cancelled" })
    end
    rpc = assert(self.rpc)
    id = rpc:request(method, params, function(failure, result)
      if failure and failure.code == "host_displaced" and not is_repeat then
        -- The project or its data was replaced. That host did nothing and is leaving, so the next one is asked.
        is_repeat = true
        events.announce("request_repeated", params)
        table.insert(self.queue, { run = run, fail = fail })
      elseif failure then
        fail(failure)
      elseif on_result then
        on_result(result)
      end
    end)
  end
  self:when_ready(run, fail)
  return function()
    is_cancelled = true
    if rpc and id then
      rpc:cancel(id)
    end
  end
end

---A request that the user did not ask for. It is dropped while the host is away, and a failure is told only once.
---@param method string
---@param params table
function Project:inform(method, params)
  if self.state == "ready" then
    assert(self.rpc):request(method, params, function(failure)
      if failure and failure.code ~= "disconnected" and failure.code ~= "host_displaced" then
        self:tell_once(failure.message)
      end
    end)
  end
end

---@param message string
function Project:tell_once(message)
  if not self.told[message] then
    self.told[message] = true
    notice.warn(message)
  end
end

---Hangs up once the requests under way are answered, and does not reconnect until something needs the host again.
function Project:release()
  self.is_released = true
  local function hang_up()
    if not self.is_released or self.state == "down" then
      return
    elseif self.rpc and self.rpc:is_idle() then
      return self.rpc:close()
    end
    vim.defer_fn(hang_up, RELEASE_MILLISECONDS)
  end
  hang_up()
end

function Project:connect()
  self.is_released = nil
  if self.state ~= "down" or vim.v.exiting ~= vim.NIL then
    return
  end
  self.state = "connecting"
  local connection
  launch.open(self.root, {
    on_call = function(method, params)
      return answer(self, method, params)
    end,
    on_close = function()
      if self.rpc == connection then
        self:on_lost()
      end
    end,
  }, function(problem, rpc)
    connection = rpc
    if not rpc then
      return self:on_failed(assert(problem))
    end
    self:greet(rpc)
  end)
end

---@private
---@param rpc remora.Rpc
function Project:greet(rpc)
  local token = config.options.token or vim.env.REMORA_TOKEN
  local hello = { root = self.root, token = token, pane = vim.env.TMUX_PANE, tmux = vim.env.TMUX }
  -- For the model's key and proxy, which a host that an agent started may lack.
  hello.env = not token and vim.uv.os_environ() or nil
  rpc:request("client.hello", hello, function(failure, result)
    if failure then
      rpc:close()
      return self:on_failed(failure.message)
    end
    self.rpc, self.state, self.problem, self.ready_at = rpc, "ready", nil, vim.uv.now()
    for _, message in ipairs(result.notices) do
      self:tell_once(message)
    end
    -- The buffers go first, so that the waiting requests see their text.
    events.announce("host_connected", self)
    for _, waiting in ipairs(self:take_queue()) do
      waiting.run()
    end
    events.emit("Connected", { root = self.root })
  end)
  vim.defer_fn(function()
    if self.rpc ~= rpc then
      rpc:close()
    end
  end, HELLO_MILLISECONDS)
end

---@private
function Project:take_queue()
  local queue = self.queue
  self.queue = {}
  return queue
end

---@private
function Project:on_lost()
  self.rpc, self.state = nil, "down"
  if self.is_released then
    events.announce("host_disconnected", self)
    return events.emit("Disconnected", { root = self.root })
  end
  if not self.retries or vim.uv.now() - self.ready_at > STABLE_MILLISECONDS then
    self.retries = 0
    notice.info("The host went away. Reconnecting.")
  end
  events.announce("host_disconnected", self)
  events.emit("Disconnected", { root = self.root })
  self:retry("The host keeps stopping. Run `remora serve` to see why, then :RemoraConnect.")
end

---@private
---@param problem string
function Project:on_failed(problem)
  self.state, self.problem = "down", problem
  local queue = self:take_queue()
  for _, waiting in ipairs(queue) do
    waiting.fail({ code = "no_host", message = problem })
  end
  self.told[problem] = self.told[problem] or #queue > 0 or nil
  self:retry(problem)
  events.announce("host_disconnected", self)
end

---@private
---@param problem string What to say if there is no attempt left
function Project:retry(problem)
  local pause = self.retries and RETRY_MILLISECONDS[self.retries + 1]
  if not pause then
    self.problem, self.retries = problem, nil
    return self:tell_once(problem)
  end
  self.retries = self.retries + 1
  vim.defer_fn(function()
    self:connect()
  end, pause)
end

return M
