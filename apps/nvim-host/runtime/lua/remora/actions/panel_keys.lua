-- The panel's keys. Each action loads when its key is first pressed.
local float = require("remora.editor.float")
local panel = require("remora.view.panel")
local selection = require("remora.buffer.selection")

local M = {}

---@class remora.PanelKey
---@field lhs string
---@field desc string
---@field run fun()

local function follow_link()
  local link = panel.link_at_cursor()
  if link and selection.current then
    require("remora.actions.navigation").open(selection.current.state.project, link.file_path, link.line, link.id)
  end
end

---@type remora.PanelKey[]
local KEYS
-- stylua: ignore
KEYS = {
  { lhs = "c", desc = "Chat", run = function() require("remora.actions.chat").open() end },
  { lhs = "r", desc = "Run a turn on the inbox", run = function() require("remora.actions.turn").trigger() end },
  { lhs = "<C-c>", desc = "Cancel the turn", run = function() require("remora.actions.turn").cancel() end },
  { lhs = "R", desc = "Review a proposal", run = function() require("remora.actions.review").open() end },
  { lhs = "i", desc = "Read the inbox", run = function() require("remora.actions.inbox").open() end },
  { lhs = "x", desc = "Clear the inbox", run = function() require("remora.actions.inbox").clear() end },
  { lhs = "n", desc = "Edit the notes", run = function() require("remora.actions.notes").edit() end },
  { lhs = "S", desc = "Share a note through git, or make it private", run = function() require("remora.actions.note_marks").toggle_shared() end },
  { lhs = "y", desc = "Confirm a stale note", run = function() require("remora.actions.note_marks").confirm() end },
  { lhs = "<CR>", desc = "Go to the connection on this line", run = follow_link },
  { lhs = "C", desc = "Show all connections, or the first few", run = panel.toggle_links },
  { lhs = "s", desc = "Show the raw state as JSON", run = function() require("remora.actions.inspect").raw_state() end },
  { lhs = "L", desc = "Show the Jujutsu log", run = function() require("remora.actions.inspect").log() end },
  { lhs = "?", desc = "Show these keys", run = function() require("remora.actions.inspect").keys(KEYS) end },
  { lhs = "q", desc = "Close the panel", run = panel.close },
}

---@param buf integer The panel's
function M.map(buf)
  for _, key in ipairs(KEYS) do
    float.offer(buf, key.lhs, key.desc, key.run)
  end
end

return M
