-- A buffer's agents, held in place by extmarks. Nothing here asks the host or parses.
local namespace = vim.api.nvim_create_namespace("remora.outline")
local NO_DETAILS = {}

---@class remora.Outline
---@field agents remora.Agent[] Parents first, in source order. The first is the file
---@field private buf? integer Holds a mark for each agent, whose id is the agent's index
---@field private indexes table<string, integer>
local Outline = {}
Outline.__index = Outline

---Without `buf`, the ranges stay as the host gave them.
---@param agents remora.Agent[]
---@param buf? integer
---@return remora.Outline
function Outline.new(agents, buf)
  local indexes = {}
  for index, agent in ipairs(agents) do
    indexes[agent.id] = index
  end
  if buf then
    Outline.clear(buf)
    local options = { strict = false }
    for index = 2, #agents do
      local agent = agents[index]
      options.id, options.end_row, options.end_col = index, agent.end_line - 1, agent.end_column
      vim.api.nvim_buf_set_extmark(buf, namespace, agent.start_line - 1, agent.start_column, options)
    end
  end
  return setmetatable({ agents = agents, buf = buf, indexes = indexes }, Outline)
end

---@param buf integer
function Outline.clear(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

---@param id? string
---@return remora.Agent?
function Outline:get(id)
  return self.agents[self.indexes[id]]
end

---Where the agent is now. Lines count from 1, and columns from 0.
---@param agent remora.Agent
---@return integer start_line
---@return integer start_column
---@return integer end_line
---@return integer end_column
function Outline:range(agent)
  local index = self.indexes[agent.id]
  if self.buf and index == 1 then
    return 1, 0, vim.api.nvim_buf_line_count(self.buf), 0
  end
  local mark = self.buf and index and vim.api.nvim_buf_get_extmark_by_id(self.buf, namespace, index, { details = true })
  local details = mark and mark[3]
  if not (mark and details) then
    return agent.start_line, agent.start_column, agent.end_line, agent.end_column
  end
  return mark[1] + 1, mark[2], math.max(details.end_row or 0, mark[1]) + 1, details.end_col or 0
end

---The start alone is cheaper to ask for than the range.
---@private
---@param index integer Not the file's
---@return integer line
---@return integer column
function Outline:start(index)
  local mark = self.buf and vim.api.nvim_buf_get_extmark_by_id(self.buf, namespace, index, NO_DETAILS)
  if mark and mark[1] then
    return mark[1] + 1, mark[2]
  end
  return self.agents[index].start_line, self.agents[index].start_column
end

---The line that holds the agent's name, and the column at which to put the cursor.
---@param agent remora.Agent
---@return integer line
---@return integer column
function Outline:position(agent)
  local start_line, column, end_line = self:range(agent)
  return math.min(start_line + agent.name_line - agent.start_line, end_line), column
end

---The innermost agent at a position. An agent owns its lines whole, unless it shares one with another.
---@param line integer
---@param column integer
---@return remora.Agent
function Outline:at(line, column)
  local low, high = 1, #self.agents
  while low < high do
    local middle = math.ceil((low + high) / 2)
    local start_line, start_column = self:start(middle)
    if start_line < line or start_line == line and start_column <= column then
      low = middle
    else
      high = middle - 1
    end
  end

  -- The last agent to start before the position, or else one of its ancestors, may reach it.
  local agent, ended_on_line = self.agents[low], nil
  while agent.parent_id do
    local start_line, _, end_line, end_column = self:range(agent)
    if end_line > line or end_line == line and end_column > column then
      if start_line == line or end_line == line then
        return agent
      end
      break
    end
    ended_on_line = ended_on_line or end_line == line and agent or nil
    agent = self:get(agent.parent_id) or self.agents[1]
  end
  local following = self.agents[low + 1]
  return ended_on_line or following and self:start(low + 1) == line and following or agent
end

---The innermost agent that holds all of these lines.
---@param lines remora.Range
---@return remora.Agent
function Outline:around(lines)
  local agent = self:at(lines.start_line, 0)
  while agent.parent_id and select(3, self:range(agent)) < lines.end_line do
    agent = self:get(agent.parent_id) or self.agents[1]
  end
  return agent
end

---@param parent remora.Agent
---@return remora.Agent[]
function Outline:children(parent)
  return vim.tbl_filter(function(agent)
    return agent.parent_id == parent.id
  end, self.agents)
end

---The name that finds an agent when its id no longer does.
---@param agent remora.Agent
---@return string
function Outline.selector_of(agent)
  return agent.file_path .. (agent.node_type == "file" and "" or "::" .. agent.qualified_name)
end

return Outline
