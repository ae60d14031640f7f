-- JSON-RPC 2.0 over lines, on a Unix socket or loopback TCP. Every callback runs on the main loop.
local text = require("remora.editor.text")

---How long one batch of incoming messages may keep the editor from its keys.
local SLICE_NANOSECONDS = 3e6
local MAX_LINE_BYTES = 16 * 1024 * 1024
local DECODING = { luanil = { object = true, array = true } }

---@alias remora.Reply fun(failure?: remora.Failure, result?: any)

---@class remora.RpcHandlers
---@field on_call fun(method: string, params: table): any Answers a request or hears a notification
---@field on_close fun()

---@class remora.Rpc
---@field private stream uv.uv_stream_t
---@field private handlers remora.RpcHandlers
---@field private waiting table<integer, remora.Reply>
---@field private last_id integer
---@field private chunks string[] Read, and not yet handled
---@field private offset integer How far the first chunk is handled
---@field private partial string[] The start of an unfinished line
---@field private is_draining boolean
---@field private has_ended boolean
local Rpc = {}
Rpc.__index = Rpc

local M = {}

---One failing handler must not stop the messages behind it.
---@param work function
local function guarded(work, ...)
  local ok, problem = pcall(work, ...)
  if not ok then
    require("remora.editor.notice").error(tostring(problem))
  end
end

---@param address string
---@return string? host
---@return integer? port
function M.tcp_address(address)
  local host, port = address:match("^([%w.]+):(%d+)$")
  return host == "localhost" and "127.0.0.1" or host, tonumber(port)
end

---@param address string A socket's path, or `127.0.0.1:PORT`
---@param handlers remora.RpcHandlers
---@param done fun(problem?: string, rpc?: remora.Rpc)
function M.connect(address, handlers, done)
  local host, port = M.tcp_address(address)
  local stream = assert(host and vim.uv.new_tcp() or vim.uv.new_pipe(false))
  local on_connect = vim.schedule_wrap(function(problem)
    if problem then
      stream:close()
      return done(("Cannot connect to %s (%s)"):format(address, problem))
    end
    done(nil, Rpc.new(stream, handlers))
  end)
  local ok, started, problem = pcall(function()
    if host and port then
      ---@cast stream uv.uv_tcp_t
      stream:nodelay(true)
      return stream:connect(host, port, on_connect)
    end
    ---@cast stream uv.uv_pipe_t
    return stream:connect(address, on_connect)
  end)
  if not (ok and started) then
    on_connect(problem or "not an address")
  end
end

---@param stream uv.uv_stream_t
---@param handlers remora.RpcHandlers
---@return remora.Rpc
function Rpc.new(stream, handlers)
  local self = setmetatable({
    stream = stream,
    handlers = handlers,
    waiting = {},
    last_id = 0,
    chunks = {},
    offset = 1,
    partial = {},
    is_draining = false,
    has_ended = false,
  }, Rpc)
  stream:read_start(function(_, chunk)
    self:on_read(chunk)
  end)
  return self
end

---@package
---@param chunk? string Nil at the end, and after an error
function Rpc:on_read(chunk)
  if not chunk then
    return self:close()
  end
  table.insert(self.chunks, chunk)
  self:wake()
end

---@param method string
---@param params table
---@param reply remora.Reply
---@return integer id
function Rpc:request(method, params, reply)
  self.last_id = self.last_id + 1
  self.waiting[self.last_id] = reply
  if not self:write({ id = self.last_id, method = method, params = next(params) and params or nil }) then
    self.waiting[self.last_id] = nil
    reply({ code = "too_large", message = "The message is over the limit of 16 MiB" })
  end
  return self.last_id
end

---@param id integer
function Rpc:cancel(id)
  self:write({ method = "$/cancelRequest", params = { id = id } })
end

---Whether every request has had its answer.
function Rpc:is_idle()
  return next(self.waiting) == nil
end

---What has arrived is still handled. Then `on_close` runs, and the waiting requests fail.
function Rpc:close()
  if not self.has_ended then
    self.has_ended = true
    self.stream:close()
    self:wake()
  end
end

---@private
---@param message table
---@return boolean fits
function Rpc:write(message)
  message.jsonrpc = "2.0"
  local line = text.as_utf8(vim.json.encode(message))
  if #line < MAX_LINE_BYTES and not self.has_ended then
    self.stream:write({ line, "\n" })
  end
  return #line < MAX_LINE_BYTES
end

---@private
function Rpc:wake()
  if not self.is_draining then
    self.is_draining = true
    vim.schedule(function()
      self:drain()
    end)
  end
end

---@private
function Rpc:drain()
  local deadline = vim.uv.hrtime() + SLICE_NANOSECONDS
  for line in self.next_line, self do
    guarded(self.receive, self, line)
    if vim.uv.hrtime() > deadline then
      vim.defer_fn(function()
        self:drain()
      end, 1)
      return
    end
  end
  if not self.has_ended then
    self.is_draining = false
    return
  end
  self.handlers.on_close()
  for _, reply in vim.spairs(self.waiting) do
    guarded(reply, { code = "disconnected", message = "The host went away before it answered" })
  end
end

---@private
---@return string?
function Rpc:next_line()
  while self.chunks[1] do
    local chunk = self.chunks[1]
    local newline = chunk:find("\n", self.offset, true)
    table.insert(self.partial, chunk:sub(self.offset, newline and newline - 1))
    if newline then
      local line = table.concat(self.partial)
      self.partial, self.offset = {}, newline + 1
      return line
    end
    table.remove(self.chunks, 1)
    self.offset = 1
  end
end

---@private
---@param line string
function Rpc:receive(line)
  local ok, message = pcall(vim.json.decode, line, DECODING)
  if not ok then
    -- JavaScript escapes half a surrogate pair, which this decoder refuses.
    ok, message = pcall(vim.json.decode, (line:gsub("\\ud[89a-f]%x%x", "\\ufffd")), DECODING)
  end
  if not ok or type(message) ~= "table" then
    error("the host sent a line that is not JSON-RPC", 0)
  elseif message.method and message.id then
    -- A host that is gone cannot do its part of what it asked for.
    if self.has_ended then
      return
    end
    local answered, result = pcall(self.handlers.on_call, message.method, message.params)
    local failure = { code = -32000, message = tostring(result), data = { code = "editor_failed" } }
    self:write(answered and { id = message.id, result = result or vim.NIL } or { id = message.id, error = failure })
  elseif message.method then
    self.handlers.on_call(message.method, message.params)
  elseif self.waiting[message.id] then
    local reply, failure = self.waiting[message.id], message.error
    self.waiting[message.id] = nil
    reply(failure and { message = failure.message, code = vim.tbl_get(failure, "data", "code") }, message.result)
  end
end

return M
