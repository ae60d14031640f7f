local config = require("remora.config")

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

---@param mapping vim.api.keyset.get_keymap
local function is_ours(mapping)
  return vim.startswith(mapping.desc or "", "Remora: ")
end

---Neovim's own filetype plugins map `[[` and `]]`. Those are not the user's.
---@param mapping vim.api.keyset.get_keymap
local function is_neovims(mapping)
  local script = (mapping.sid or 0) > 0 and vim.fn.getscriptinfo({ sid = mapping.sid })[1]
  return script and vim.startswith(vim.fn.resolve(script.name), vim.fn.resolve(vim.env.VIMRUNTIME))
end

---@param mode string
---@param lhs string
---@param buf? integer
local function is_taken(mode, lhs, buf)
  local mappings = vim.list_extend(vim.api.nvim_get_keymap(mode), buf and vim.api.nvim_buf_get_keymap(buf, mode) or {})
  local typed = vim.keycode(lhs)
  return vim.iter(mappings):any(function(mapping)
    return vim.keycode(mapping.lhs) == typed and not is_ours(mapping) and not is_neovims(mapping)
  end)
end

---@param actions table<string, {n: string, x?: string, desc: string}>
---@param buf? integer
local function map(actions, buf)
  for name, action in pairs(actions) do
    local lhs = config.options.keymaps[name]
    for _, mode in ipairs({ "n", "x" }) do
      if lhs and action[mode] and (config.chosen_keymaps[name] == lhs or not is_taken(mode, lhs, buf)) then
        vim.keymap.set(mode, lhs, action[mode], { buffer = buf, desc = action.desc })
      end
    end
  end
end

---@param buf? integer
function M.remove(buf)
  for _, mode in ipairs({ "n", "x" }) do
    for _, mapping in ipairs(buf and vim.api.nvim_buf_get_keymap(buf, mode) or vim.api.nvim_get_keymap(mode)) do
      if is_ours(mapping) then
        vim.keymap.del(mode, mapping.lhs, { buffer = buf })
      end
    end
  end
end

---Adds the keymaps of a buffer that has agents.
---@param buf integer
function M.apply_to(buf)
  if config.chosen_keymaps then
    map(IN_BUFFER, buf)
  end
end

---Replaces the keymaps of any earlier `setup()`.
function M.apply()
  M.remove()
  map(GLOBAL)
  for buf, state in pairs(package.loaded["remora.buffer"] and require("remora.buffer").attached or {}) do
    M.remove(buf)
    if state.outline then
      M.apply_to(buf)
    end
  end
end

return M
