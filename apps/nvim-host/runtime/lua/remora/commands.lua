-- What each command of plugin/remora.lua does.
---@type table<string, fun(args: vim.api.keyset.create_user_command.command_args)>
local M = {}

---@param args vim.api.keyset.create_user_command.command_args
---@return remora.Range?
local function lines_of(args)
  return args.range > 0 and { start_line = args.line1, end_line = args.line2 } or nil
end

function M.RemoraCancel(args)
  require("remora.turn").cancel(args.bang)
end

function M.RemoraChat(args)
  if args.args:find("%S") then
    require("remora.chat").send(args.args, lines_of(args))
  else
    require("remora.chat").open(lines_of(args))
  end
end

function M.RemoraChildren()
  require("remora.navigation").choose_child()
end

function M.RemoraClear()
  require("remora.inbox").clear_all()
end

function M.RemoraConnect(args)
  require("remora").connect(args.args ~= "" and args.args or nil, function(project)
    require("remora.notice").info("Connected to " .. project.root)
  end)
end

function M.RemoraFind(args)
  require("remora.navigation").find(args.args)
end

function M.RemoraInbox()
  require("remora.inbox").open()
end

function M.RemoraNotes()
  require("remora.notes").edit()
end

function M.RemoraParent()
  require("remora.navigation").go_to_parent()
end

function M.RemoraQuickfix(args)
  if args.bang then
    return require("remora.diagnostics").forget_quickfix()
  end
  local project = require("remora.selection").project()
  if project then
    require("remora.diagnostics").follow_quickfix(project)
  end
end

function M.RemoraReview()
  require("remora.review").open()
end

function M.RemoraRipple()
  require("remora.ripple").start()
end

function M.RemoraSend(args)
  require("remora.send").start(args.args, lines_of(args))
end

function M.RemoraStatus()
  require("remora.inspect").status()
end

function M.RemoraToggle()
  require("remora.sidepanel").toggle()
end

function M.RemoraTrigger()
  require("remora.turn").trigger()
end

function M.RemoraUndo()
  require("remora.proposal").undo()
end

return M
