// Checks the Lua's format, lints it, and checks its types against Neovim's own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findOrInstall, installHint, luaTool, NEOVIM } from "./prepare/programs.js";
import { CHECKOUT, fail, output, run } from "./prepare/run.js";

const PLUGIN = join(CHECKOUT, "apps/nvim-host/runtime");
const sources = [PLUGIN, join(CHECKOUT, "scripts/start.lua")];

/** @param {import("./prepare/programs.js").Program} program */
const need = (program) => findOrInstall(program) ?? fail(installHint(program));

const printRuntime = ["--clean", "--headless", "-c", "lua io.write(vim.env.VIMRUNTIME)", "-c", "quit"];
const env = { ...process.env, VIMRUNTIME: output(need(NEOVIM), printRuntime) };
const scratch = mkdtempSync(join(tmpdir(), "remora-luals-"));
const typeCheck = [`--check=${PLUGIN}`, "--checklevel=Warning", `--logpath=${scratch}`, `--metapath=${scratch}`];

const statuses = [
  run(need(luaTool("stylua")), ["--check", "--config-path", ".stylua.toml", ...sources], { cwd: PLUGIN }),
  run(need(luaTool("selene")), ["--config", ".selene.toml", ...sources], { cwd: PLUGIN }),
  run(need(luaTool("lua-language-server")), typeCheck, { cwd: PLUGIN, env }),
];
rmSync(scratch, { recursive: true, force: true });
process.exitCode = statuses.some((status) => status !== 0) ? 1 : 0;
