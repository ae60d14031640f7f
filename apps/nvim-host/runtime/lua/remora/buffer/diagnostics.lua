-- Puts Neovim's diagnostics, and on request a quickfix list, in the inboxes of the agents that own their lines.
local bridge = require("remora.host.bridge")
local buffer = require("remora.buffer")
local notice = require("remora.editor.notice")
local roots = require("remora.host.root")
local text = require("remora.editor.text")
local timer = require("remora.editor.timer")

local MAX_ITEMS = 1000
local MAX_MESSAGE_BYTES = 2000
local SEVERITIES = { "error", "warning" }
local QUICKFIX_SEVERITIES = { W = "warning", I = "info", N = "hint" }

local M = {}

---@type table<integer, true>
local changed = {}

---The buffers whose diagnostics the host holds.
---@type table<remora.Buffer, true>
local reported = setmetatable({}, { __mode = "k" })

---The quickfix list that is followed, and the files that the host has its items for.
---@type {title: string, version?: string, files: table<string, remora.Project>}?
local followed

---@param state remora.Buffer
function M.send(state)
  -- vim.diagnostic is slow to load, and holds nothing until something has loaded it.
  local all = package.loaded["vim.diagnostic"]
      and vim.diagnostic.get(state.buf, { severity = { min = vim.diagnostic.severity.WARN } })
    or {}
  if not state.outline or #all == 0 and not reported[state] then
    return
  end
  local items = vim.tbl_map(function(diagnostic)
    local message = (diagnostic.source and diagnostic.source .. ": " or "") .. diagnostic.message
    return {
      line = math.max(diagnostic.lnum, 0) + 1,
      severity = SEVERITIES[diagnostic.severity],
      message = message:sub(1, MAX_MESSAGE_BYTES),
    }
  end, vim.list_slice(all, 1, MAX_ITEMS))
  reported[state] = #items > 0 or nil
  buffer.flush(state.project)
  state.project:inform("buffer.diagnostics", { path = state.path, source = "diagnostics", items = items })
end

---@param buf integer
---@return remora.Project?
---@return string path
local function project_of(buf)
  local path = buffer.path_of(buf)
  return bridge.projects[roots.find(vim.fs.dirname(path), vim.tbl_keys(bridge.projects))], path
end

---Replaces what the hosts hold of the followed list.
---@param entries {bufnr: integer, lnum: integer, valid: integer, type: string, text: string}[]
---@return integer count
local function send_quickfix(entries)
  local by_buffer, last = vim.defaulttable(function()
    return {}
  end), nil
  for _, entry in ipairs(entries) do
    if entry.valid == 1 and entry.bufnr > 0 and entry.lnum > 0 then
      local severity = QUICKFIX_SEVERITIES[entry.type:upper()] or "error"
      last = { line = entry.lnum, severity = severity, message = vim.trim(entry.text):sub(1, MAX_MESSAGE_BYTES) }
      table.insert(by_buffer[entry.bufnr], last)
    elseif last and entry.text:find("%S") then
      -- Test runners explain a failure in the lines below its place.
      last.message = (last.message .. "\n" .. entry.text):sub(1, MAX_MESSAGE_BYTES)
    end
  end

  local list = assert(followed)
  local stale, count = list.files, 0
  list.files = {}
  for buf, items in pairs(by_buffer) do
    local project, path = project_of(buf)
    if project then
      items = vim.list_slice(items, 1, MAX_ITEMS)
      project:inform("buffer.diagnostics", { path = path, source = "quickfix", items = items })
      list.files[path], stale[path], count = project, nil, count + #items
    end
  end
  for path, project in pairs(stale) do
    project:inform("buffer.diagnostics", { path = path, source = "quickfix", items = {} })
  end
  return count
end

---A new run of the same command makes a list of the same title, and a :grep does not.
---@return integer? count
local function check_quickfix()
  local list = followed and vim.fn.getqflist({ title = 0, id = 0, changedtick = 0 })
  if followed and list.title == followed.title and followed.version ~= list.id .. ":" .. list.changedtick then
    followed.version = list.id .. ":" .. list.changedtick
    return send_quickfix(vim.fn.getqflist())
  end
end

---Sends what has changed now, and not in a moment.
function M.flush()
  local buffers = changed
  changed = {}
  for buf in pairs(buffers) do
    if buffer.attached[buf] then
      M.send(buffer.attached[buf])
    end
  end
  check_quickfix()
end

---For a host that has just started.
---@param project remora.Project
function M.send_all(project)
  for state in buffer.of_project(project) do
    M.send(state)
  end
  M.resend_quickfix()
end

---A host forgets a file's problems when its buffer closes, and the list still has them.
function M.resend_quickfix()
  if followed then
    followed.version = nil
    check_quickfix()
  end
end

---@param project remora.Project
function M.follow_quickfix(project)
  project:when_ready(function()
    buffer.flush(project)
    followed = { title = vim.fn.getqflist({ title = 0 }).title, files = followed and followed.files or {} }
    notice.info(("Put %s in the agents' inboxes."):format(text.count(check_quickfix() or 0, "quickfix item")))
  end)
end

function M.forget_quickfix()
  if followed then
    send_quickfix({})
    followed = nil
  end
end

local flush_soon = timer.throttle(300, M.flush)

-- setqflist() fires no event, so the list is also looked at when the user changes windows or pauses.
vim.api.nvim_create_autocmd({ "DiagnosticChanged", "QuickFixCmdPost", "BufEnter", "CursorHold" }, {
  group = vim.api.nvim_create_augroup("remora.diagnostics", {}),
  callback = function(event)
    if event.event == "DiagnosticChanged" then
      changed[event.buf] = true
    end
    if followed or next(changed) then
      flush_soon()
    end
  end,
})

return M
