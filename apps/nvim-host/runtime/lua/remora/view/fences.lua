-- Tells syntax/remora-chat.vim which languages a chat's fences name, so that it loads only those.
local MAX_WORDS = 16
---Neovim's syntax folder also holds these programs, which a model's text must not start.
local NOT_LANGUAGES = { "2html", "colortest", "hitest", "manual", "nosyntax", "syncolor", "synload", "syntax" }
local ALIASES = {
  console = "sh",
  golang = "go",
  shell = "sh",
  ts = "typescript",
  -- In the syntax for React, a tag that a snippet leaves open would colour all that follows the fence.
  tsx = "typescript",
  typescriptreact = "typescript",
}

local M = {}

---@param name? string
local function is_language(name)
  return name ~= nil
    and not vim.list_contains(NOT_LANGUAGES, name)
    and not vim.startswith(name, "remora")
    and vim.api.nvim_get_runtime_file(("syntax/%s.vim"):format(name), false)[1] ~= nil
end

---@type table<string, string|false>
local by_word = {}

---@param word string A language's name, or its files' extension
---@return string|false
local function syntax_of(word)
  if by_word[word] == nil then
    local name = ALIASES[word:lower()] or word:lower()
    local found = is_language(name) and name or vim.filetype.match({ filename = "code." .. name, contents = { "" } })
    by_word[word] = is_language(found) and found or false
  end
  return by_word[word]
end

---@param buf integer
---@param lines string[]
---@param previous string[] The lines that were looked at last time
function M.colour(buf, lines, previous)
  local known, has_new = vim.b[buf].remora_fences or {}, false
  for row, line in ipairs(lines) do
    local word = line ~= previous[row] and line:match("^%s*[`~][`~][`~]+%s*([%w_+-]+)")
    if word and not known[word] and vim.tbl_count(known) < MAX_WORDS and syntax_of(word) then
      known[word], has_new = syntax_of(word), true
    end
  end
  if has_new then
    vim.b[buf].remora_fences = known
    vim.bo[buf].syntax = vim.bo[buf].syntax
  end
end

return M
