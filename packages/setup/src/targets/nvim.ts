import { join } from "node:path";
import { OWN_MARK, ownFile } from "../edit/own-file.ts";
import { findProgram, folderOf, type Machine, type Target } from "../target.ts";
import { checkNeovim } from "./nvim-check.ts";

/** lazy.nvim skips native packages, but runs the scripts in site/plugin, after the plugins that it loads at start. */
const LAZY_LOADER = `-- ${OWN_MARK}
-- lazy.nvim skips native packages, so this loads Remora, unless a spec of yours says when to.
local lazy = package.loaded["lazy.core.config"]
if vim.g.loaded_remora or not (lazy and lazy.spec) or lazy.spec.disabled.remora then
  return
end
local spec = lazy.plugins.remora
local folder = vim.fn.stdpath("data") .. "/site/pack/remora/start/remora"
if spec and not (spec.event or spec.cmd or spec.keys or spec.ft) then
  require("lazy").load({ plugins = { "remora" } })
elseif not spec and vim.uv.fs_stat(folder) then
  vim.opt.runtimepath:append(folder)
  dofile(folder .. "/plugin/remora.lua")
end
`;

export const nvim: Target = {
  name: "nvim",
  summary: "the Neovim plugin, as a native package",
  isFound: (machine) => Boolean(findProgram(machine, "nvim")),
  rules: (machine) => [
    { path: inSite(machine, "pack/remora/start/remora"), linkTo: machine.installation.neovimPluginFolder },
    ownFile(inSite(machine, "plugin/remora-lazy.lua"), "loads it under lazy.nvim too", () => LAZY_LOADER),
  ],
  advice: () => [
    'In Neovim, :RemoraToggle opens the panel. For the keymaps, end your init.lua with require("remora").setup().',
  ],
  hasOtherWays: true,
  check: checkNeovim,
};

function inSite(machine: Machine, path: string): string {
  return join(folderOf(machine, "XDG_DATA_HOME", ".local/share"), machine.env.NVIM_APPNAME || "nvim", "site", path);
}
