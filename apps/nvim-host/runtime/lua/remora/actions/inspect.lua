-- Windows that only show something: an agent's raw state, its Jujutsu log, the host's state, the panel's keys.
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@param title string
---@param content string
---@param filetype? string
local function show(title, content, filetype)
  local lines = text.lines(text.printable(content))
  keyboard.at_pause(function()
    float.open({ title = title, hint = "q close", filetype = filetype or "remora_info", lines = lines })
  end)
end

function M.raw_state()
  selection.resolve(nil, function(selected)
    selected.state.project:request("agent.select", { agent_id = selected.agent.id }, function(detail)
      show("State of " .. detail.qualified_name, text.json(detail), "json")
    end)
  end)
end

function M.log()
  selection.resolve(nil, function(selected)
    selected.state.project:request("agent.log", { agent_id = selected.agent.id }, function(result)
      if #result.changes == 0 then
        return notice.info("Jujutsu has no change made from its proposals.")
      end
      local lines = vim.tbl_map(function(change)
        return change.change_id:sub(1, 8) .. "  " .. change.description:match("[^\n]*")
      end, result.changes)
      show("Jujutsu log of " .. selected.agent.qualified_name, table.concat(lines, "\n"))
    end)
  end)
end

---@param keys remora.PanelKey[]
function M.keys(keys)
  keyboard.start_command()
  local lines = vim.tbl_map(function(key)
    return (" %-6s %s"):format(key.lhs, key.desc)
  end, keys)
  show("Keys of the panel (:help remora has more)", table.concat(lines, "\n"))
end

function M.status()
  local project = selection.project()
  if not project then
    return
  end
  project:request("swarm.status", {}, function(status)
    local counts = ("%s in %s"):format(text.count(status.agents, "agent"), text.count(status.files, "file"))
    local lines = {
      "Project  " .. status.root,
      "Index    " .. counts .. (status.indexing and ", still indexing" or ""),
      ("Work     %d unread, %d running, %s"):format(
        status.unread,
        status.running,
        text.count(status.proposals, "pending proposal")
      ),
      "Model    " .. status.model,
      ("Host     connected, version %s, process %d"):format(status.version, status.pid),
    }
    for _, message in ipairs(status.notices) do
      table.insert(lines, "! " .. message)
    end
    show("Remora", table.concat(lines, "\n"))
  end)
end

return M
