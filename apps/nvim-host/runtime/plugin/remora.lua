-- Runs at every start of Neovim, so it only declares. Each module loads when it is first needed.
if vim.g.loaded_remora then
  return
end
vim.g.loaded_remora = true

if vim.fn.has("nvim-0.10") == 0 then
  vim.notify("Remora needs Neovim 0.10 or later", vim.log.levels.WARN)
  return
end

---@param args vim.api.keyset.create_user_command.command_args
local function run(args)
  require("remora.commands")[args.name](args)
end

for name, options in pairs({
  RemoraCancel = { desc = "Stop this agent's turn, else all that this editor started; with !, all", bang = true },
  RemoraChanges = {
    desc = "Review a terminal agent's last turn; with !, its session; or all since a revision",
    nargs = "?",
    bang = true,
  },
  RemoraChat = { desc = "Chat with the agent under the cursor", nargs = "?", range = true },
  RemoraChats = { desc = "Return to a recent chat" },
  RemoraChecks = { desc = "Run the project's checks; with !, list the last failures", bang = true },
  RemoraChildren = { desc = "Choose one of this agent's children" },
  RemoraClear = { desc = "Clear all mail in the project" },
  RemoraConnect = { desc = "Connect to the project's host", nargs = "?", complete = "dir" },
  RemoraFind = { desc = "Find an agent in the project", nargs = "?" },
  RemoraInbox = { desc = "Read this agent's mail" },
  RemoraNotes = {
    desc = "Edit this agent's notes; or share one, or confirm one",
    nargs = "?",
    complete = function(typed)
      return vim.tbl_filter(function(action)
        return vim.startswith(action, typed)
      end, { "share", "confirm" })
    end,
  },
  RemoraParent = { desc = "Select this agent's parent" },
  RemoraQuickfix = { desc = "Put the quickfix list in the agents' inboxes; with !, take it out", bang = true },
  RemoraReview = { desc = "Review a pending proposal" },
  RemoraRipple = { desc = "List the callers that a change broke, and offer to fix them", nargs = "?" },
  RemoraSend = { desc = "Paste this agent into a terminal agent's pane", nargs = "?", range = true },
  RemoraStatus = { desc = "Show the state of the project's host" },
  RemoraTasks = { desc = "List, start, answer, review and merge the repository's tasks" },
  RemoraToggle = { desc = "Open or close the panel" },
  RemoraTrigger = { desc = "Run a turn on this agent's mail" },
  RemoraUndo = { desc = "Take back the last accepted proposal, in all its files" },
}) do
  vim.api.nvim_create_user_command(name, run, options)
end

for name, call in pairs({
  parent = "go_to_parent()",
  child = "go_to_first_child()",
  ["next-function"] = "go_to_next('function')",
  ["prev-function"] = "go_to_previous('function')",
  ["next-class"] = "go_to_next('class')",
  ["prev-class"] = "go_to_previous('class')",
  ["next-mail"] = "go_to_next('mail')",
  ["prev-mail"] = "go_to_previous('mail')",
}) do
  local keys = "<Cmd>lua require('remora.navigation')." .. call .. "<CR>"
  vim.api.nvim_set_keymap("", "<Plug>(remora-" .. name .. ")", keys, { noremap = true })
end

---@param buf integer
local function attach_soon(buf)
  if vim.api.nvim_buf_get_name(buf) ~= "" then
    vim.schedule(function()
      require("remora.wiring")
      require("remora.buffer").attach(buf)
    end)
  end
end

---@param buf integer
local function mend_session_soon(buf)
  if vim.startswith(vim.api.nvim_buf_get_name(buf), "remora://") then
    vim.schedule(require("remora.session").mend)
  end
end

local group = vim.api.nvim_create_augroup("remora", {})
vim.api.nvim_create_autocmd({ "BufReadPost", "BufEnter", "BufWritePost" }, {
  group = group,
  callback = function(event)
    attach_soon(event.buf)
  end,
})
vim.api.nvim_create_autocmd("SessionLoadPost", {
  group = group,
  callback = function(event)
    mend_session_soon(event.buf)
  end,
})

-- A plugin manager may load this file late.
for _, buf in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buf) then
    attach_soon(buf)
    mend_session_soon(buf)
  end
end
