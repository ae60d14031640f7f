-- The options of setup(): their defaults and their validation.
local M = {}

---@class remora.Options
---@field socket? string
---@field token? string
---@field cmd? string[]
---@field auto_connect? boolean
---@field edits? "apply"|"review"
---@field sidepanel? {position?: "right"|"left"|"float", width?: integer}
---@field chat? {position?: "right"|"left", width?: integer}
---@field indicators? {inbox_badge?: boolean, status_icon?: boolean}
---@field keymaps? table<"toggle"|"chat"|"trigger"|"state"|"parent"|"child", string|false>|false
---@field auto? {notify_on_save?: boolean, refresh_on_focus?: boolean}

---@class remora.Config
---@field socket? string
---@field token? string
---@field cmd? string[]
---@field auto_connect boolean
---@field edits "apply"|"review"
---@field sidepanel {position: "right"|"left"|"float", width: integer}
---@field chat {position: "right"|"left", width: integer}
---@field indicators {inbox_badge: boolean, status_icon: boolean}
---@field keymaps table<string, string|false>
---@field auto {notify_on_save: boolean, refresh_on_focus: boolean}

---@class remora.Option
---@field default unknown
---@field expected string
---@field accepts fun(value: unknown): boolean

---@param expected string
---@param accepts fun(value: unknown): boolean
---@return fun(default?: unknown): remora.Option
local function kind(expected, accepts)
  return function(default)
    return { default = default, expected = expected, accepts = accepts }
  end
end

---@param value unknown
local function is_text(value)
  return type(value) == "string" and value ~= ""
end

local text = kind("a string", is_text)
local flag = kind("true or false", function(value)
  return type(value) == "boolean"
end)
local keys = kind("a key sequence or false", function(value)
  return value == false or is_text(value)
end)
local argv = kind("a list of strings", function(value)
  return vim.islist(value) and #value > 0 and vim.iter(value):all(is_text)
end)
local columns = kind("a whole number of columns", function(value)
  return type(value) == "number" and value >= 1 and value % 1 == 0
end)

---@param choices string[] The default comes first
local function one_of(choices)
  return kind('"' .. table.concat(choices, '" or "') .. '"', function(value)
    return vim.list_contains(choices, value)
  end)(choices[1])
end

local SCHEMA = {
  socket = text(),
  token = text(),
  cmd = argv(),
  auto_connect = flag(true),
  edits = one_of({ "apply", "review" }),
  sidepanel = { position = one_of({ "right", "left", "float" }), width = columns(40) },
  chat = { position = one_of({ "right", "left" }), width = columns(80) },
  indicators = { inbox_badge = flag(true), status_icon = flag(false) },
  keymaps = {
    toggle = keys("<leader>ra"),
    chat = keys("<leader>rc"),
    trigger = keys("<leader>rr"),
    state = keys("<leader>rs"),
    parent = keys("[["),
    child = keys("]]"),
  },
  auto = { notify_on_save = flag(true), refresh_on_focus = flag(true) },
}

---A wrong value gives way to its default, so that one typo does not cost the whole plugin.
---@param schema table
---@param given unknown
---@param path string
---@param problems string[]
---@return unknown
local function resolve(schema, given, path, problems)
  local is_group = not schema.accepts
  if given ~= nil and not (is_group and type(given) == "table" or not is_group and schema.accepts(given)) then
    local shown = path == "token" and type(given) or vim.inspect(given, { newline = " ", indent = "" })
    local name = path == "" and "the argument" or path
    table.insert(problems, ("%s must be %s, not %s"):format(name, schema.expected or "a table", shown))
    given = nil
  end
  if not is_group and given == nil then
    return schema.default
  elseif not is_group then
    return given
  end
  local prefix = path == "" and "" or path .. "."
  for name in pairs(given or {}) do
    if not schema[name] then
      local known = table.concat(vim.fn.sort(vim.tbl_keys(schema)), ", ")
      table.insert(problems, ("there is no option %s%s, only %s"):format(prefix, name, known))
    end
  end
  local resolved = {}
  for name, inner in pairs(schema) do
    resolved[name] = resolve(inner, (given or {})[name], prefix .. name, problems)
  end
  return resolved
end

---@type remora.Config
M.options = resolve(SCHEMA, nil, "", {})

---What was wrong with the options of the last `setup()`.
---@type string[]
M.problems = {}

---The keymaps that the user named, as opposed to the defaults. Nil until `setup()`.
---@type table<string, unknown>?
M.chosen_keymaps = nil

---@param given? remora.Options
function M.set(given)
  if type(given) == "table" and given.keymaps == false then
    local none = vim.tbl_map(function()
      return false
    end, SCHEMA.keymaps)
    given = vim.tbl_extend("force", given, { keymaps = none })
  end
  M.problems = {}
  M.options = resolve(SCHEMA, given, "", M.problems)
  table.sort(M.problems)
  local keymaps = type(given) == "table" and given.keymaps
  M.chosen_keymaps = type(keymaps) == "table" and keymaps or {}
  if #M.problems > 0 then
    require("remora.editor.notice").error("in setup(), " .. table.concat(M.problems, "; "))
  end
end

return M
