import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findProgram, folderOf, type Machine, type Target } from "../target.ts";

export const nvim: Target = {
  name: "nvim",
  summary: "the Neovim plugin, as a native package",
  isFound: (machine) => Boolean(findProgram(machine, "nvim")),
  rules: (machine) => [{ path: packageLink(machine), linkTo: machine.installation.neovimPluginFolder }],
  advice: (machine) => [
    usesLazy(machine)
      ? `lazy.nvim skips native packages, so add this to your plugins: ${lazySpec(machine)}`
      : 'In Neovim, :RemoraToggle opens the panel. For the keymaps, add require("remora").setup() to your init.lua.',
  ],
  async check(machine) {
    const program = findProgram(machine, "nvim");
    if (!program) return [{ level: "problem", text: "nvim is not on PATH", fix: "install Neovim 0.10 or later" }];
    const { stdout } = await execa(program, ["--version"], { env: machine.env, extendEnv: false, timeout: 10_000 });
    const old = /^NVIM v(0\.\d\.\S*)/.exec(stdout)?.[1];
    if (old) return [{ level: "problem", text: `Neovim ${old} is too old`, fix: "install Neovim 0.10 or later" }];
    if (!usesLazy(machine)) return [];
    return [
      {
        level: "note",
        text: "lazy.nvim skips native packages",
        fix: `have this among your plugins: ${lazySpec(machine)}`,
      },
    ];
  },
};

function dataFolder(machine: Machine): string {
  return join(folderOf(machine, "XDG_DATA_HOME", ".local/share"), machine.env.NVIM_APPNAME || "nvim");
}

function packageLink(machine: Machine): string {
  return join(dataFolder(machine), "site/pack/remora/start/remora");
}

function usesLazy(machine: Machine): boolean {
  return existsSync(join(dataFolder(machine), "lazy/lazy.nvim"));
}

function lazySpec(machine: Machine): string {
  return `{ dir = ${JSON.stringify(packageLink(machine))}, main = "remora", opts = {} }`;
}
