-- The highlight groups, which loading this module defines.
local LINKS = {
  RemoraAgent = "Function",
  RemoraBadge = "DiagnosticWarn",
  RemoraBold = "@markup.strong",
  RemoraChanged = "DiffText",
  RemoraCode = "String",
  RemoraError = "DiagnosticError",
  RemoraHeading = "Title",
  RemoraItalic = "@markup.italic",
  RemoraLink = "Identifier",
  RemoraMuted = "Comment",
  RemoraRunning = "DiagnosticInfo",
  RemoraUnread = "DiagnosticWarn",
  RemoraUser = "Statement",
  RemoraWaiting = "DiagnosticWarn",
}

-- Default links outlive a change of colour scheme, so once is enough.
for group, target in pairs(LINKS) do
  vim.cmd.highlight({ "default", "link", group, target })
end

return {
  ---@type table<remora.Status, string>
  status = {
    DORMANT = "RemoraMuted",
    QUEUED = "RemoraMuted",
    RUNNING = "RemoraRunning",
    WAITING = "RemoraWaiting",
    ORPHANED = "RemoraError",
  },
}
