local config = require("remora.editor.config")

local M = {}

local GLOBAL = {
  toggle = { n = "<Cmd>RemoraToggle<CR>", desc = "Remora: toggle the panel" },
  chat = { n = "<Cmd>RemoraChat<CR>", x = "<Esc><Cmd>'<,'>RemoraChat<CR>", desc = "Remora: chat" },
  trigger = { n = "<Cmd>RemoraTrigger<CR>", desc = "Remora: run a turn" },
  state = { n = "<Cmd>lua require('remora.sidepanel').show_raw_state()<CR>", desc = "Remora: raw state" },
}
local IN_BUFFER = {
  parent = { n = "<Plug>(remora-parent)", desc = "Remora: parent" },
  child = { n = "<Plug>(remora-child)", desc = "Remora: first child" },
}

---What is mapped now, by buffer, or under "global".
---@type table<integer|"global", {mode: string, lhs: string}[]>
local mapped = {}

---Neovim's own filetype plugins map `[[` and `]]`. Those are not the user's.
---@param mapping {sid?: integer}
local function is_neovims(mapping)
  local script = (mapping.sid or 0) > 0 and vim.fn.getscriptinfo({ sid = mapping.sid })[1]
  return script and vim.startswith(vim.fn.resolve(script.name), vim.fn.resolve(vim.env.VIMRUNTIME))
end

---The mapping that these keys have in a buffer, or an empty table.
---@param mode string
---@param lhs string
---@param buf? integer
---@return {sid?: integer, desc?: string, lhs?: string, buffer?: integer}
local function lookup(mode, lhs, buf)
  local found
  vim.api.nvim_buf_call(buf or 0, function()
    found = vim.fn.maparg(lhs, mode, false, true)
  end)
  return found
end

---@param mode string
---@param lhs string
---@param buf? integer
local function is_taken(mode, lhs, buf)
  local mapping = lookup(mode, lhs, buf)
  if mapping.buffer ~= 1 or buf and not is_neovims(mapping) then
    return mapping.lhs ~= nil
  end
  -- A buffer's mapping may hide a global one.
  return vim.iter(vim.api.nvim_get_keymap(mode)):any(function(global)
    return vim.keycode(global.lhs) == vim.keycode(lhs)
  end)
end

---@param actions table<string, {n: string, x?: string, desc: string}>
---@param buf? integer
local function map(actions, buf)
  local added = {}
  for name, action in pairs(actions) do
    local lhs = config.options.keymaps[name]
    for _, mode in ipairs({ "n", "x" }) do
      if lhs and action[mode] and (config.chosen_keymaps[name] == lhs or not is_taken(mode, lhs, buf)) then
        local options = { noremap = true, desc = action.desc }
        if buf then
          vim.api.nvim_buf_set_keymap(buf, mode, lhs, action[mode], options)
        else
          vim.api.nvim_set_keymap(mode, lhs, action[mode], options)
        end
        table.insert(added, { mode = mode, lhs = lhs })
      end
    end
  end
  mapped[buf or "global"] = added
end

---Leaves alone whatever the user has mapped to the same keys since.
---@param buf? integer
function M.remove(buf)
  for _, key in ipairs(mapped[buf or "global"] or {}) do
    if vim.startswith(lookup(key.mode, key.lhs, buf).desc or "", "Remora: ") then
      vim.keymap.del(key.mode, key.lhs, { buffer = buf })
    end
  end
  mapped[buf or "global"] = nil
end

---Adds the keymaps of a buffer that has agents. Plain text keeps its own `[[` and `]]`, as between Markdown's headings.
---@param state remora.Buffer
function M.apply_to(state)
  if config.chosen_keymaps and not state.is_plain then
    map(IN_BUFFER, state.buf)
  end
end

---Replaces the keymaps of any earlier `setup()`.
function M.apply()
  M.remove()
  map(GLOBAL)
  for buf, state in pairs(package.loaded["remora.buffer"] and require("remora.buffer").attached or {}) do
    M.remove(buf)
    if state.outline then
      M.apply_to(state)
    end
  end
end

return M
