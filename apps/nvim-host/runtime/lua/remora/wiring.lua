-- Who hears of what the hosts, the buffers and the panel announce. Every way into the plugin that can attach a buffer
-- or connect requires this first. The listeners load only once there is something to tell them.
local bridge = require("remora.host.bridge")
local events = require("remora.editor.events")

bridge.answer_with(function(project, method, params)
  local handler = require("remora.incoming")[method]
  return handler and handler(project, params)
end)

events.listen("host_connected", function(project)
  require("remora.incoming").connected(project)
end)

events.listen("host_disconnected", function(project)
  require("remora.incoming").disconnected(project)
end)

events.listen("request_repeated", function(params)
  local selected = require("remora.buffer.selection").current
  if selected and params.agent_id == selected.agent.id then
    params.agent_id = require("remora.buffer.outline").selector_of(selected.agent)
  end
end)

events.listen("buffer_attached", function()
  -- Loading the selection starts its autocmds, which follow the cursor.
  require("remora.buffer.selection")
end)

events.listen("buffer_gained_agents", function(state)
  require("remora.buffer.keymaps").apply_to(state)
  require("remora.buffer.diagnostics").send(state)
end)

events.listen("buffer_lost_agents", function(state)
  require("remora.buffer.keymaps").remove(state.buf)
end)

events.listen("buffer_placed", function(state)
  require("remora.view.indicators").draw(state)
  if require("remora.buffer.selection").on_placed(state) then
    require("remora.view.panel").refresh()
  end
end)

events.listen("buffer_detached", function(state)
  vim.schedule(require("remora.buffer.diagnostics").resend_quickfix)
  require("remora.view.indicators").clear(state.buf)
  require("remora.buffer.keymaps").remove(state.buf)
  require("remora.buffer.selection").on_detached(state)
end)

events.listen("chat_created", function(windows)
  require("remora.actions.chat_keys").map(windows)
end)

events.listen("turn_changed", function()
  require("remora.view.chat").redraw()
end)

events.listen("panel_opening", function()
  require("remora.view.chat").make_room_for_panel()
end)

events.listen("panel_created", function(buf)
  require("remora.actions.panel_keys").map(buf)
end)
