-- The chat window: one agent's whole history. It stays on that agent unless it is unpinned. While closed it costs nothing.
local Outline = require("remora.buffer.outline")
local Page = require("remora.editor.page")
local chat_page = require("remora.view.chat_page")
local events = require("remora.editor.events")
local fences = require("remora.view.fences")
local float = require("remora.editor.float")
local panel = require("remora.view.panel")
local panel_window = require("remora.view.panel_window")
local selection = require("remora.buffer.selection")
local timer = require("remora.editor.timer")
local transcript = require("remora.view.transcript")

local DRAW_MILLISECONDS = 30
local MESSAGES_PER_REQUEST = 200

local M = {}

---@class remora.ChatSubject
---@field project remora.Project
---@field agent remora.Agent

---@class remora.ShownChat: remora.ChatSubject
---@field messages remora.ChatMessage[]
---@field question? string
---@field problem? string Why the history could not be read
---@field is_fetched? boolean
---@field is_fetching? boolean
---@field is_outdated? boolean Something changed while a fetch was under way

---@class remora.ChatView
---@field windows remora.ChatWindows
---@field shown? remora.ShownChat
---@field page? remora.Page What the history's buffer holds
---@field remark? string Stands over the input: the chosen lines, or why there is no agent

---@type remora.ChatView?
local view
local is_pinned = true

---@param shown? remora.ShownChat
---@return remora.Page
local function page_of(shown)
  local page = Page.new()
  if shown then
    local turns = transcript.of(shown.project, shown.agent.id)
    local chat = { name = shown.agent.name, messages = shown.messages, turns = turns, question = shown.question }
    chat.is_spaced = true
    chat_page.add(page, chat)
    if shown.problem then
      page:add("! " .. shown.problem, "RemoraError")
    end
  end
  if #page.lines == 0 then
    page:add(shown and shown.is_fetched and "No messages yet." or "", "RemoraMuted")
  end
  return page
end

---@param open remora.ChatView
local function draw_headings(open)
  local agent = open.shown and open.shown.agent
  local name = agent and agent.qualified_name
  local place = agent and agent.node_type ~= "file" and " · " .. agent.file_path or ""
  float.set_heading(open.windows.history, (name or "Chat") .. place, is_pinned and "pinned" or "follows the cursor")
  float.set_heading(open.windows.input, (name and "Chat with " .. name or "") .. (open.remark or ""))
end

---@param to_end? boolean Scrolls there even if the user was reading further up
local function draw(to_end)
  if not (view and view.windows:is_whole()) then
    return
  end
  local windows, page = view.windows, page_of(view.shown)
  local is_at_end = vim.api.nvim_win_get_cursor(windows.history)[1] == vim.api.nvim_buf_line_count(windows.history_buf)
  draw_headings(view)
  fences.colour(windows.history_buf, page.lines, view.page and view.page.lines or {})
  local version = vim.b[windows.history_buf].changedtick
  page:write(windows.history_buf, view.page)
  view.page = page
  if to_end or is_at_end and version ~= vim.b[windows.history_buf].changedtick then
    panel_window.scroll(windows.history, "end")
  end
end

local draw_soon = timer.throttle(DRAW_MILLISECONDS, draw)

---Draws again, from what is known.
function M.redraw()
  if view then
    draw_soon()
  end
end

---Asks for the messages that follow those which it has.
---@param shown remora.ShownChat
---@param name? string The agent's selector, if the host does not know its id
local function fetch(shown, name)
  shown.is_outdated = shown.is_fetching
  if shown.is_fetching or shown.project.state ~= "ready" then
    return
  end
  shown.is_fetching = true
  local params = { agent_id = name or shown.agent.id, offset = #shown.messages, limit = MESSAGES_PER_REQUEST }
  shown.project:request("chat.get", params, function(chat)
    shown.is_fetching, shown.is_fetched, shown.problem = false, true, nil
    shown.agent, shown.question = chat.agent, chat.question
    shown.messages = chat.total < params.offset and {} or vim.list_extend(shown.messages, chat.messages)
    if shown.is_outdated or #shown.messages < chat.total then
      fetch(shown)
    end
    M.redraw()
  end, function(failure)
    shown.is_fetching = false
    if failure.code == "unknown_agent" and not name then
      return fetch(shown, Outline.selector_of(shown.agent))
    end
    shown.problem = failure.message
    M.redraw()
  end)
end

---@param agent_id? string
---@return remora.ShownChat?
local function shown_if(agent_id)
  local shown = view and view.shown
  return shown and (not agent_id or shown.agent.id == agent_id) and shown or nil
end

---Asks the host for new messages.
---@param agent_id? string Does so only if that agent is on show
function M.refresh(agent_id)
  local shown = shown_if(agent_id)
  if shown then
    fetch(shown)
    M.redraw()
  end
end

---@param subject remora.ChatSubject
local function load(subject)
  local shown = { project = subject.project, agent = subject.agent, messages = {} }
  assert(view).shown = shown
  fetch(shown)
end

---Asks the host for the whole chat again.
---@param agent_id? string Does so only if that agent is on show
function M.reload(agent_id)
  local shown = shown_if(agent_id)
  if shown then
    load(shown)
  end
end

---@param subject remora.ChatSubject
local function turn_to(subject)
  local open, shown = assert(view), shown_if(subject.agent.id)
  if not (shown and shown.project == subject.project) then
    open.remark = nil
    require("remora.editor.draft").belongs_to(subject.project.root)
    load(subject)
  end
  draw(true)
end

local function follow_cursor()
  local selected = selection.current
  if not is_pinned and selected and M.is_open() then
    turn_to({ project = selected.state.project, agent = selected.agent })
  end
end

---@param keeps_panel_hidden? boolean
function M.close(keeps_panel_hidden)
  local windows = view and view.windows
  if not windows then
    return
  end
  local returns_panel = windows.has_hidden_panel and not keeps_panel_hidden
  view = nil
  vim.api.nvim_del_augroup_by_name("remora.chat")
  windows:close()
  if returns_panel then
    panel.open()
  end
end

---@param windows remora.ChatWindows
local function watch(windows)
  local group = vim.api.nvim_create_augroup("remora.chat", {})
  ---@param event string|string[]
  ---@param options vim.api.keyset.create_autocmd
  ---@param callback fun()
  local function on(event, options, callback)
    vim.api.nvim_create_autocmd(
      event,
      vim.tbl_extend("error", options, { group = group, nested = true, callback = callback })
    )
  end
  local close_if_broken = vim.schedule_wrap(function()
    if view and not view.windows:is_whole() then
      M.close()
    end
  end)
  on("User", { pattern = "RemoraSelected" }, vim.schedule_wrap(follow_cursor))
  on({ "WinClosed", "BufWinLeave" }, {}, close_if_broken)
  on({ "TextChanged", "TextChangedI" }, { buffer = windows.input_buf }, function()
    if windows:is_whole() then
      windows:fit_input()
    end
  end)
  on("QuitPre", {}, function()
    if windows:is_in_this_tab() and float.is_last_beside_sidebars() then
      M.close(true)
    end
  end)
end

function M.is_open()
  return view ~= nil and view.windows:is_in_this_tab()
end

function M.make_room_for_panel()
  if M.is_open() and not assert(view).windows:narrow_for_panel() then
    M.close(true)
  end
end

---Opens the window in this tab page, without moving the focus, and shows the end of a chat.
---@param subject? remora.ChatSubject Without it, the window waits for one
---@return remora.ChatWindows
function M.show(subject)
  if not M.is_open() then
    M.close(true)
    view = { windows = require("remora.view.chat_windows").open() }
    watch(view.windows)
    events.announce("chat_created", view.windows)
  end
  local open = assert(view)
  if subject then
    turn_to(subject)
  else
    open.shown, open.remark = nil, nil
    draw()
  end
  open.windows:fit_input()
  return open.windows
end

---@param remark? string
function M.remark(remark)
  if view then
    view.remark = remark
    draw()
  end
end

---@param pins? boolean By default, the opposite of what it is
function M.pin(pins)
  is_pinned = pins or pins == nil and not is_pinned
  follow_cursor()
  draw()
end

---@return remora.ChatSubject?
function M.subject()
  return shown_if()
end

function M.has_focus()
  return view ~= nil and view.windows:has_focus()
end

---@param agent_id string
function M.shows(agent_id)
  return M.is_open() and shown_if(agent_id) ~= nil
end

return M
