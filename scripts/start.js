// `npm start [-- DIR]`: installs and builds what Remora needs, then opens Neovim on DIR or on a copy of the example.
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { findOrInstall, installHint, NEOVIM, TOOLS } from "./prepare/programs.js";
import { CHECKOUT, fail, onPath, output, run } from "./prepare/run.js";
import { prepareWorkspace } from "./prepare/workspace.js";

const USAGE = `Usage: npm start [-- DIR]

Opens Neovim with Remora on DIR, or on a scratch copy of examples/demo.
With no terminal, it indexes the project and prints a summary.`;
const SOURCE_FILE = /\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|lua|java|[ch]|cc|hh|[ch](pp|xx)|rb|php|cs|sh)$/;

const { INIT_CWD = ".", XDG_CONFIG_HOME } = process.env;
const [given, ...extra] = process.argv.slice(2);
if (given === "--help" || given === "-h") {
  console.log(USAGE);
} else if (given?.startsWith("-") || extra.length > 0) {
  console.error(USAGE);
  process.exitCode = 2;
} else {
  process.exitCode = await start();
}

async function start() {
  // npm runs scripts in the checkout, and keeps the user's folder in INIT_CWD.
  const target = given && resolve(INIT_CWD, given);
  if (target && !existsSync(target)) fail(`${target} does not exist.`);
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY;
  const nvim = isInteractive ? (findOrInstall(NEOVIM) ?? fail(installHint(NEOVIM))) : undefined;
  prepareWorkspace();

  const { folder, file, line } = target ? chosenProject(target) : demoProject();
  if (!nvim) return remora(["index", "--root", folder], folder);
  if (!hasModel(folder) && (await confirm("No model is set, and chat needs one. Choose one now? [Y/n] "))) {
    remora(["setup", "model"], folder);
  }
  // A config that was written for an older Neovim may not load in ours.
  const config = nvim === onPath("nvim") ? [] : ["--clean"];
  const env = { ...process.env, REMORA_CHECKOUT: CHECKOUT };
  const load = "lua dofile(vim.env.REMORA_CHECKOUT .. '/scripts/start.lua')";
  return run(nvim, [...config, ...(line ? [`+${line}`] : []), "-c", load, "--", file], { cwd: folder, env });
}

/** @typedef {{folder: string, file: string, line?: number}} Opening */

/**
 * Opens on the source file that was changed last.
 * @param {string} target
 * @returns {Opening}
 */
function chosenProject(target) {
  if (!statSync(target).isDirectory()) return { folder: dirname(target), file: target };
  const names = output("git", ["ls-files", "-z"], target)?.split("\0") ?? readdirSync(target);
  const [newest] = names
    .filter((name) => SOURCE_FILE.test(name))
    .map((name) => ({ name, changed: statSync(join(target, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changed - a.changed);
  return { folder: target, file: newest?.name ?? "." };
}

/**
 * The copy is kept, so that its chats and edits are there the next time.
 * @returns {Opening}
 */
function demoProject() {
  const folder = join(TOOLS, "demo");
  if (!existsSync(join(folder, ".git"))) {
    cpSync(join(CHECKOUT, "examples/demo"), folder, { recursive: true });
    const settings = ["user.name=Remora", "user.email=demo@example.invalid", "commit.gpgsign=false"];
    for (const args of [["init"], ["add", "."], ["commit", "--no-verify", "-m", "Start"]]) {
      const done = output("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], folder);
      if (done === undefined) fail(`git ${args[0]} failed in ${folder}. Is git installed?`);
    }
  }
  console.error(`The example project is in ${folder}. Delete that folder to start afresh.`);
  return { folder, file: "planner/dates.py", line: 6 };
}

/** @param {string} folder */
function hasModel(folder) {
  const userFolder = join(XDG_CONFIG_HOME || join(homedir(), ".config"), "remora");
  return [userFolder, folder]
    .map((place) => join(place, "remora.yaml"))
    .some((path) => existsSync(path) && /^[^#\n]*\bmodel["']?\s*:/m.test(readFileSync(path, "utf8")));
}

/** @param {string} question */
async function confirm(question) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("SIGINT", () => process.exit(130));
  const answer = await terminal.question(question).catch(() => "no");
  terminal.close();
  return !/^\s*n/i.test(answer);
}

/**
 * @param {string[]} args
 * @param {string} cwd
 */
function remora(args, cwd) {
  return run(process.execPath, [join(CHECKOUT, "apps/cli/bin/remora.js"), ...args], { cwd });
}
