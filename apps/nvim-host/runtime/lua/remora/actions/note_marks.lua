-- Sharing a note through git, and confirming one that has gone stale.
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local selection = require("remora.buffer.selection")

local M = {}

---@param note remora.Note
local function report(note)
  if note.warning then
    notice.warn(note.warning)
  else
    notice.info(note.shared and ("Shared. Commit %s"):format(note.file) or "The note is private now.")
  end
end

---Acts on the one note of the selected agent that fits, or asks which.
---@param question string
---@param lack string What to say if none fits
---@param fits fun(note: remora.Note): boolean
---@param act fun(project: remora.Project, note: remora.Note)
local function with_note(question, lack, fits, act)
  selection.resolve(nil, function(selected)
    local project = selected.state.project
    project:request("note.list", { agent_id = selected.agent.id }, function(result)
      local notes = vim.tbl_filter(fits, result.notes)
      if #notes == 0 then
        notice.info(lack:format(selected.agent.qualified_name))
      elseif #notes == 1 then
        act(project, notes[1])
      else
        prompt.choose(question, notes, function(note)
          return (note.shared and "[shared] " or "[private] ") .. note.text
        end, function(note)
          act(project, note)
        end)
      end
    end)
  end)
end

---@param project remora.Project
---@param note remora.Note
local function toggle(project, note)
  local function send()
    project:request("note.share", { note_id = note.id, shared = not note.shared }, report)
  end
  if note.shared then
    local question = ("Delete %s, and keep the note for yourself?"):format(note.file)
    prompt.confirm(question, "Make it private", "Leave it", send)
  else
    send()
  end
end

function M.toggle_shared()
  with_note("Share, or make private", "%s has no notes.", function()
    return true
  end, toggle)
end

---@param text? string A new note's. Without it, a private note is shared
function M.share(text)
  if not text then
    return with_note("Share", "%s has no private note.", function(note)
      return not note.shared
    end, toggle)
  end
  selection.resolve(nil, function(selected)
    selected.state.project:request("note.add", { agent_id = selected.agent.id, text = text, shared = true }, report)
  end)
end

function M.confirm()
  with_note("Which is still true?", "%s has no stale note.", function(note)
    return note.stale
  end, function(project, note)
    project:request("note.confirm", { note_id = note.id }, function(confirmed)
      notice.info(confirmed.file and ("Confirmed. Commit %s"):format(confirmed.file) or "Confirmed.")
    end)
  end)
end

return M
