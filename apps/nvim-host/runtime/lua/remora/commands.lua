-- What each command of plugin/remora.lua does.
require("remora.wiring")

---@type table<string, fun(args: vim.api.keyset.create_user_command.command_args)>
local M = {}

---@param args vim.api.keyset.create_user_command.command_args
---@return remora.Range?
local function lines_of(args)
  return args.range > 0 and { start_line = args.line1, end_line = args.line2 } or nil
end

function M.RemoraCancel(args)
  require("remora.actions.turn").cancel(args.bang)
end

function M.RemoraChanges(args)
  require("remora.actions.changes").open(args.args:match("%S+.*"), args.bang)
end

function M.RemoraChat(args)
  if args.args:find("%S") then
    require("remora.actions.chat").send(args.args, lines_of(args))
  else
    require("remora.actions.chat").open(lines_of(args))
  end
end

function M.RemoraChats()
  require("remora.actions.chats").choose()
end

function M.RemoraChecks(args)
  require("remora.actions.checks")[args.bang and "show" or "run"]()
end

function M.RemoraChildren()
  require("remora.actions.navigation").choose_child()
end

function M.RemoraClear()
  require("remora.actions.inbox").clear_all()
end

function M.RemoraConnect(args)
  require("remora").connect(args.args ~= "" and args.args or nil, function(project)
    require("remora.editor.notice").info("Connected to " .. project.root)
  end)
end

function M.RemoraFind(args)
  require("remora.actions.navigation").find(args.args)
end

function M.RemoraInbox()
  require("remora.actions.inbox").open()
end

function M.RemoraNotes(args)
  local action, text = args.args:match("^%s*(%S*)%s*(.*)")
  if action == "" then
    require("remora.actions.notes").edit()
  elseif action == "share" then
    require("remora.actions.note_marks").share(text ~= "" and text or nil)
  elseif action == "confirm" and text == "" then
    require("remora.actions.note_marks").confirm()
  else
    require("remora.editor.notice").error("Expected :RemoraNotes, :RemoraNotes share [text] or :RemoraNotes confirm.")
  end
end

function M.RemoraParent()
  require("remora.actions.navigation").go_to_parent()
end

function M.RemoraQuickfix(args)
  if args.bang then
    return require("remora.buffer.diagnostics").forget_quickfix()
  end
  local project = require("remora.buffer.selection").project()
  if project then
    require("remora.buffer.diagnostics").follow_quickfix(project)
  end
end

function M.RemoraReview()
  require("remora.actions.review").open()
end

function M.RemoraRipple(args)
  require("remora.actions.ripple").start(args.args)
end

function M.RemoraSend(args)
  require("remora.actions.send").start(args.args, lines_of(args))
end

function M.RemoraStatus()
  require("remora.actions.inspect").status()
end

function M.RemoraTasks()
  require("remora.actions.tasks").open()
end

function M.RemoraToggle()
  require("remora.view.panel").toggle()
end

function M.RemoraTrigger()
  require("remora.actions.turn").trigger()
end

function M.RemoraUndo()
  require("remora.actions.proposal").undo()
end

return M
