-- Accepting, rejecting and undoing proposals at the user's word.
local buffer = require("remora.buffer")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@param project remora.Project
---@param verb string
---@param applied remora.Applied
function M.report(project, verb, applied)
  local said = #applied.files == 0 and "That was done already."
    or ("%s in %s."):format(verb, text.count(#applied.files, "file"))
  local unsaved = vim.tbl_filter(function(file)
    return not file.saved
  end, applied.files)
  if #applied.files < 2 or #unsaved == 0 then
    return notice.info(table.concat({ said, unpack(applied.notices) }, " "))
  end

  local names = vim.iter(unsaved):map(function(file)
    return file.path
  end)
  local question = ("%s There are unsaved changes in %s, so the disk holds only part of it."):format(
    table.concat({ said, unpack(applied.notices) }, " "),
    names:join(", ")
  )
  prompt.confirm(question, "Save", "Leave unsaved", function()
    for _, file in ipairs(unsaved) do
      local state = buffer.find(project, file.path)
      if state then
        require("remora.buffer.edits").save(state)
      end
    end
  end)
end

---@param project remora.Project
---@param proposal_id string
---@param on_settled fun(proposal_id: string)
---@param markers? boolean Puts both sides of a conflict in the text
function M.accept(project, proposal_id, on_settled, markers)
  keyboard.start_command()
  buffer.flush(project)
  project:request("proposal.accept", { proposal_id = proposal_id, markers = markers }, function(applied)
    on_settled(proposal_id)
    M.report(project, "Applied", applied)
  end, function(failure)
    if failure.code ~= "conflict" or markers then
      return notice.error(failure.message)
    end
    local yes = "Accept, with conflict markers around both versions"
    prompt.confirm(failure.message, yes, "Leave it pending", function()
      M.accept(project, proposal_id, on_settled, true)
    end)
  end)
end

---@param project remora.Project
---@param proposal_id string
---@param on_settled fun(proposal_id: string)
function M.reject(project, proposal_id, on_settled)
  vim.ui.input({ prompt = "Reason, for the agent to remember (optional): " }, function(reason)
    if not reason then
      return
    end
    project:request("proposal.reject", { proposal_id = proposal_id, reason = reason:match("%S.*") }, function()
      on_settled(proposal_id)
      notice.info("Rejected.")
    end)
  end)
end

---@param project? remora.Project By default, the current one
---@param proposal_id? string By default, the last that was accepted
function M.undo(project, proposal_id)
  project = project or selection.project()
  if project then
    buffer.flush(project)
    project:request("proposal.undo", { proposal_id = proposal_id }, function(applied)
      M.report(project, "Undone", applied)
    end)
  end
end

return M
