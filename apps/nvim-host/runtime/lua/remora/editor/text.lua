-- Text from outside, made fit for buffers, terminals and the wire.
local M = {}

---The well-formed multibyte sequences of UTF-8.
local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---The position of the first byte, from `from` on, that is not UTF-8.
---@param text string
---@param from? integer
---@return integer?
function M.first_invalid(text, from)
  local at = from or 1
  while at <= #text do
    if text:byte(at) >= 128 then
      local last
      for _, sequence in ipairs(SEQUENCES) do
        last = last or select(2, text:find(sequence, at))
      end
      if not last then
        return at
      end
      at = last
    end
    at = at + 1
  end
end

---@param text string
---@return string
function M.as_utf8(text)
  local parts, from = {}, 1
  local invalid = M.first_invalid(text)
  while invalid do
    table.insert(parts, text:sub(from, invalid - 1))
    from = invalid + 1
    invalid = M.first_invalid(text, from)
  end
  table.insert(parts, text:sub(from))
  return table.concat(parts, "?")
end

---Shows control characters as escapes. Tabs and newlines stay.
---@param text string
---@return string
function M.printable(text)
  local function escape(character)
    return ("\\x%02x"):format(character:byte(-1))
  end
  return (text:gsub("\r\n", "\n"):gsub("[%z\1-\8\11-\31\127]", escape):gsub("\194[\128-\159]", escape))
end

---@param text string
---@return string
function M.one_line(text)
  return (M.printable(text):gsub("[\n\t]+", " "))
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text, "\n", { plain = true })
end

---Adds a paragraph at the end, unless the text has it already.
---@param text string
---@param paragraph string
---@return string
function M.with_paragraph(text, paragraph)
  if paragraph == "" or ("\n\n" .. text .. "\n\n"):find("\n\n" .. paragraph .. "\n\n", 1, true) then
    return text
  end
  return text == "" and paragraph or text .. "\n\n" .. paragraph
end

---@param text string
---@param width integer In screen cells
---@return string
function M.shorten(text, width)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  local kept = vim.fn.strcharpart(text, 0, width - 1)
  while kept ~= "" and vim.api.nvim_strwidth(kept) >= width do
    kept = vim.fn.strcharpart(kept, 0, vim.fn.strchars(kept) - 1)
  end
  return kept .. "…"
end

---@param number integer
---@param noun string
---@return string
function M.count(number, noun)
  return ("%d %s%s"):format(number, noun, number == 1 and "" or "s")
end

---@param time number Unix seconds
---@return string
function M.ago(time)
  local minutes = math.floor((os.time() - time) / 60)
  if minutes < 1 then
    return "just now"
  elseif minutes < 60 then
    return minutes .. " min ago"
  elseif minutes < 24 * 60 then
    return math.floor(minutes / 60) .. " h ago"
  end
  return M.count(math.floor(minutes / (24 * 60)), "day") .. " ago"
end

---JSON with indentation and sorted keys, which Neovim 0.10's encoder lacks.
---@param value unknown
---@param indent? string
---@return string
function M.json(value, indent)
  if type(value) ~= "table" or next(value) == nil then
    return (vim.json.encode(value):gsub("\\(.)", { ["/"] = "/" }))
  end
  local is_list, inner, members = vim.islist(value), (indent or "") .. "  ", {}
  for key, member in vim.spairs(value) do
    table.insert(members, inner .. (is_list and "" or M.json(key) .. ": ") .. M.json(member, inner))
  end
  return (is_list and "[\n%s\n%s]" or "{\n%s\n%s}"):format(table.concat(members, ",\n"), indent or "")
end

return M
