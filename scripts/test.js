// `npm test [-- vitest arguments]`: installs and builds what the tests need, then runs them.
import { join } from "node:path";
import {
  findOrInstall,
  installHint,
  JUJUTSU,
  NEOVIM,
  OLDEST_TMUX,
  REFTABLE_GIT,
  TESTED_NEOVIMS,
  TMUX,
} from "./prepare/programs.js";
import { CHECKOUT, run } from "./prepare/run.js";
import { prepareWorkspace, workspaceEnv } from "./prepare/workspace.js";

const args = process.argv.slice(2);

const untested = [...TESTED_NEOVIMS, OLDEST_TMUX].filter((program) => !findOrInstall(program));
const missing = [NEOVIM, TMUX, JUJUTSU, REFTABLE_GIT].filter((program) => !findOrInstall(program));
for (const program of missing) console.error(`${installHint(program)}\n`);
// Tests that were chosen by name may do without them.
if (missing.length > 0 && args.length === 0) process.exit(1);
for (const { title } of untested) console.error(`${title} is not installed, so nothing is tested on it.`);

prepareWorkspace();
const usual = ["--project=main", ...(untested.includes(OLDEST_TMUX) ? [] : ["--project=tmux-3.2"])];
const project = args.some((arg) => arg.startsWith("--project")) ? [] : usual;
const vitest = join(CHECKOUT, "node_modules/.bin/vitest");
process.exitCode = run(vitest, ["run", ...project, ...args], { env: workspaceEnv() });
