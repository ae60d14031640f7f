-- Finds `path:line` in prose. A path may hold spaces and brackets, so only trying it shows where it starts.
local MAX_PATH_BYTES = 300

local M = {}

---@class remora.Place
---@field path string As `locate` gave it
---@field line integer

---The longest text that ends at `last` and names a file.
---@param line string
---@param last integer
---@param locate fun(written: string): string?
---@return string? path
---@return integer? first
local function path_ending_at(line, last, locate)
  for first = math.max(last - MAX_PATH_BYTES, 1), last do
    local starts_word = first == 1 or not line:sub(first - 1, first - 1):find("[%w_./-]")
    local path = starts_word and locate(line:sub(first, last))
    if path then
      return path, first
    end
  end
end

---The place at a column of a line, else the next one, else the last. A file's name alone counts only under the cursor.
---@param line string
---@param column integer From 1
---@param locate fun(written: string): string? The file that a text names, if there is one
---@return remora.Place?
function M.find(line, column, locate)
  local found
  for mark, number, after in line:gmatch("()[:#]L?(%d+)()") do
    local path, first = path_ending_at(line, mark - 1, locate)
    if path then
      found = { path = path, line = math.max(assert(tonumber(number:sub(1, 9))), 1) }
      if first <= column and column < after then
        return found
      elseif first > column then
        break
      end
    end
  end
  local word_end = column - 1 + #line:sub(column):match("^[%w_./\128-\255-]*"):gsub("%.+$", "")
  local path = path_ending_at(line, word_end, locate)
  return path and { path = path, line = 1 } or found
end

return M
