-- The panel, which follows the selection. While it is closed it costs nothing.
local buffer = require("remora.buffer")
local events = require("remora.editor.events")
local float = require("remora.editor.float")
local pages = require("remora.view.panel_page")
local selection = require("remora.buffer.selection")
local timer = require("remora.editor.timer")
local transcript = require("remora.view.transcript")
local window = require("remora.view.panel_window")

local DRAW_MILLISECONDS = 30
local AGE_MILLISECONDS = 20000

local M = {}

---@class remora.Panel
---@field buf integer
---@field page? remora.Page What the buffer holds
---@field shown_id? string The agent that the page is about
---@field detail? remora.AgentDetail
---@field is_fetching? boolean
---@field is_outdated? boolean Something changed while a fetch was under way
---@field awaits_graph? boolean
---@field chat_id? string The agent whose chat is to be kept in view
---@field has_all_links? boolean

---@type remora.Panel?
local panel

---@return integer?
local function current_window()
  return window.find(panel and panel.buf)
end

---@return string
local function why_empty()
  local state, why_not = buffer.attach(vim.api.nvim_win_get_buf(selection.window()))
  return state and selection.why_no_agents(state) or assert(why_not)
end

---@param win integer
local function label(win)
  return window.label(win, panel and panel.page and panel.page.lines[1] or "")
end

---@param win integer
---@param to "top"|"end"
local function scroll(win, to)
  window.scroll(win, to)
  -- The label takes a line from the text.
  if label(win) then
    window.scroll(win, to)
  end
end

local function draw()
  local win, selected = current_window(), selection.current
  if not (panel and win) then
    return
  end
  local id = selected and selected.agent.id
  local is_other = id ~= panel.shown_id
  panel.has_all_links = not is_other and panel.has_all_links
  local turns = selected and transcript.of(selected.state.project, id) or {}
  local detail = panel.detail and panel.detail.id == id and panel.detail or nil
  local page = selected and selected.state.outline and pages.agent(selected, detail, turns, panel.has_all_links == true)
    or pages.empty(why_empty())

  local is_live = turns[1] and not turns[#turns].is_over
  panel.chat_id = (is_live or panel.chat_id == id) and id or nil
  -- Whoever has moved up in the panel is reading there.
  local is_reading = win == vim.api.nvim_get_current_win() and vim.fn.line(".") < vim.fn.line("$")
  local has_grown = not panel.page or #page.lines ~= #panel.page.lines or is_live
  page:write(panel.buf, panel.page)
  panel.page, panel.shown_id = page, id
  if panel.chat_id and has_grown and not is_reading then
    scroll(win, "end")
  elseif is_other then
    scroll(win, "top")
  end
end

local draw_soon = timer.throttle(DRAW_MILLISECONDS, draw)

---Draws again, from what is known.
function M.redraw()
  if panel then
    draw_soon()
  end
end

---Asks the host about the selected agent again.
---@param agent_id? string Does so only if this is that agent
function M.refresh(agent_id)
  local selected, asking = selection.current, panel
  if not (asking and current_window()) or agent_id and not (selected and selected.agent.id == agent_id) then
    return
  end
  draw_soon()
  asking.is_outdated = asking.is_fetching
  if asking.is_fetching or not selected or selected.state.project.state ~= "ready" then
    return
  end
  asking.is_fetching = true
  local function done(detail)
    asking.is_fetching, asking.detail = false, detail or asking.detail
    draw_soon()
    if asking.is_outdated then
      M.refresh()
    end
  end
  local project, params = selected.state.project, { agent_id = selected.agent.id }
  local function fail()
    done(nil)
  end
  project:request("agent.select", params, function(detail)
    if not project.is_indexing then
      return done(detail)
    end
    -- The graph may lack the callers for now, but the host finds those of one agent on request.
    asking.detail = detail
    draw_soon()
    project:request("agent.callers", params, function(found)
      local others = vim.tbl_filter(function(link)
        return link.relation ~= "caller" and link.relation ~= "test"
      end, detail.links)
      detail.links = vim.list_extend(others, found.callers)
      done(detail)
    end, fail)
  end, fail)
end

---Refreshes now, and again once the host has linked the files that it has just read, which may change the callers.
---@param project remora.Project
function M.refresh_with_graph(project)
  M.refresh()
  local asking = panel
  if not (asking and current_window()) or asking.awaits_graph then
    return
  end
  asking.awaits_graph = true
  local function done()
    asking.awaits_graph = false
    M.refresh()
  end
  project:request("swarm.sync", { paths = {} }, done, done)
end

function M.is_open()
  return current_window() ~= nil
end

---@param agent_id string
function M.shows(agent_id)
  return current_window() ~= nil and selection.current ~= nil and selection.current.agent.id == agent_id
end

---The connection on the cursor's line of the panel.
function M.link_at_cursor()
  return panel and panel.page and panel.page.links[vim.fn.line(".")]
end

---Shows all connections, or only the first few again.
function M.toggle_links()
  local shown = assert(panel)
  shown.has_all_links = not shown.has_all_links
  draw()
end

---Starts to follow the selection, for as long as the buffer lives.
---@return remora.Panel
local function create()
  local buf = float.scratch("remora")
  float.name(buf, "remora://panel")
  vim.bo[buf].undolevels, vim.b[buf].remora_sidebar = -1, true
  events.announce("panel_created", buf)

  local group = vim.api.nvim_create_augroup("remora.sidepanel", {})
  ---@param event string|string[]
  ---@param callback fun(win: integer)
  ---@param pattern? string
  local function on(event, callback, pattern)
    vim.api.nvim_create_autocmd(event, {
      group = group,
      pattern = pattern,
      nested = true,
      callback = function()
        local win = current_window()
        if win then
          callback(win)
        end
      end,
    })
  end
  local function refresh()
    M.refresh()
  end
  on("User", refresh, "RemoraSelected")
  on("TabEnter", refresh)
  on({ "BufEnter", "TextChanged", "TextChangedI" }, M.redraw)
  on("WinScrolled", label)
  on("VimResized", window.resize)
  on("QuitPre", function()
    if float.is_last_beside_sidebars() then
      M.close()
    end
  end)

  local clock = assert(vim.uv.new_timer())
  clock:start(AGE_MILLISECONDS, AGE_MILLISECONDS, M.redraw)
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    once = true,
    callback = function()
      panel = nil
      clock:close()
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  return { buf = buf }
end

function M.open()
  if current_window() then
    return
  end
  buffer.attach(vim.api.nvim_win_get_buf(selection.window()), true)
  selection.now()
  panel = panel or create()
  events.announce("panel_opening", panel.buf)
  window.open(panel.buf)
  draw()
  M.refresh()
end

function M.close()
  local win = current_window()
  if win then
    float.dismiss(win)
  end
end

function M.toggle()
  if current_window() then
    M.close()
  else
    M.open()
  end
end

---Opens the panel, and keeps the end of the selected agent's chat in view.
function M.reveal_chat()
  M.open()
  draw()
  scroll(assert(current_window()), "end")
end

return M
