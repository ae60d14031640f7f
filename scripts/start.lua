-- What `npm start` runs in Neovim. It comes after the user's config, because plugin managers reset 'runtimepath'.
local runtime = vim.fs.joinpath(vim.env.REMORA_CHECKOUT, "apps/nvim-host/runtime")
vim.env.REMORA_CHECKOUT = nil

if not vim.g.loaded_remora then
  vim.opt.runtimepath:prepend(runtime)
  vim.cmd.runtime("plugin/remora.lua")
end
if not require("remora.editor.config").chosen_keymaps then
  require("remora").setup()
end
require("remora").connect(vim.fn.getcwd())
require("remora.sidepanel").open()
