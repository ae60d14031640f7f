-- Badges, spinners and signs on the agents' lines, and the statusline's text.
local buffer = require("remora.buffer")
local config = require("remora.editor.config")
local highlights = require("remora.editor.highlights")
local text = require("remora.editor.text")
local timer = require("remora.editor.timer")

local SPINNER = { "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏" }
local FRAME_MILLISECONDS = 100
local SIGNS = { QUEUED = "○", RUNNING = "●", WAITING = "?" }

local namespace = vim.api.nvim_create_namespace("remora.indicators")

local M = {}

---@type table<remora.Buffer, true>
local outdated = {}

local function draw_outdated()
  local states = outdated
  outdated = {}
  for state in pairs(states) do
    M.draw(state)
  end
end

---Set once a statusline has asked for our text.
local is_in_statusline = false

local redraw_statusline = timer.throttle(10, function()
  vim.cmd.redrawstatus({ bang = true })
end)
local draw_next = timer.throttle(5, draw_outdated)
local draw_next_frame = timer.throttle(FRAME_MILLISECONDS, draw_outdated)

---@param agent remora.Agent
---@return [string, string][]
local function label(agent)
  local chunks = {}
  if agent.unread > 0 and config.options.indicators.inbox_badge then
    table.insert(chunks, { ("[%d]"):format(agent.unread), "RemoraBadge" })
  end
  local activity = agent.status == "RUNNING" and SPINNER[math.floor(vim.uv.now() / FRAME_MILLISECONDS) % #SPINNER + 1]
    or agent.status == "QUEUED" and "queued"
    or agent.status == "WAITING" and "has a question"
  if activity then
    table.insert(chunks, { (chunks[1] and " " or "") .. activity, highlights.status[agent.status] })
  end
  -- The file shares the first line with whatever stands there.
  if chunks[1] and agent.node_type == "file" then
    table.insert(chunks, 1, { "file ", "RemoraMuted" })
  end
  return chunks
end

---@param buf integer
function M.clear(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

---@param state remora.Buffer
function M.draw(state)
  if buffer.attached[state.buf] ~= state then
    return
  end
  M.clear(state.buf)
  M.update_statusline()
  for _, agent in ipairs(state.outline and state.outline.agents or {}) do
    if agent.unread > 0 or agent.status ~= "DORMANT" then
      vim.api.nvim_buf_set_extmark(state.buf, namespace, state.outline:position(agent) - 1, 0, {
        virt_text = label(agent),
        hl_mode = "combine",
        sign_text = config.options.indicators.status_icon and (SIGNS[agent.status] or "✉") or nil,
        sign_hl_group = SIGNS[agent.status] and highlights.status[agent.status] or "RemoraBadge",
        priority = 8,
        strict = false,
      })
    end
    if agent.status == "RUNNING" then
      outdated[state] = true
      draw_next_frame()
    end
  end
end

---One save can change many inboxes, and they are drawn together.
---@param state remora.Buffer
function M.draw_soon(state)
  outdated[state] = true
  draw_next()
end

function M.update_statusline()
  if is_in_statusline then
    redraw_statusline()
  end
end

---@return string
function M.statusline()
  is_in_statusline = true
  local state = buffer.attached[vim.api.nvim_get_current_buf()]
  if not (state and state.outline) then
    return ""
  end
  local current = require("remora.buffer.selection").current
  local agent = current and current.state == state and current.agent
    or state.outline:at(unpack(vim.api.nvim_win_get_cursor(0)))
  local running = #require("remora.view.transcript").running(state.project)
  return text.one_line(agent.qualified_name)
    .. (agent.unread > 0 and (" [%d]"):format(agent.unread) or "")
    .. (state.project.state ~= "ready" and " (offline)" or running > 0 and (" (%d running)"):format(running) or "")
end

return M
