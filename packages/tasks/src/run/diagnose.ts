import { basename } from "node:path";
import type { CommandResult } from "./command.ts";

/** What the user's checkout has and a fresh worktree lacks. */
export interface Lacking {
  /** Folders end in `/`. */
  paths: string[];
  /** The names that the lacking `.env` files set. */
  variables: { name: string; file: string }[];
  /** The worktree's package.json, while there is no node_modules beside it. */
  uninstalledManifest: string;
  /** The submodules whose folders are empty. */
  submodules?: string[];
}

const SAYS_MISSING =
  /no such file|not found|ENOENT|cannot (find|open|read)|can't open|could not (find|open|read)|missing|not (set|defined)|does not exist|required|KeyError/i;
const DEPENDENCIES = /^(node_modules|\.?venv|vendor|\.bundle)$/;
const ENV_FILE = /^\.env(\.|$)/;
const INSTALL = "Install it with a command in tasks.setup in remora.yaml";

/**
 * Why a check that failed before any work could never pass, with the setting that helps. A check that fails for lack
 * of what the task is to write looks much the same, so this asks for evidence that the worktree is at fault.
 */
export function whyCannotStart({ command, exitCode, output }: CommandResult, lacking: Lacking): string | undefined {
  const complaints = output
    .split("\n")
    .filter((line) => SAYS_MISSING.test(line))
    .join("\n");
  const submodule = lacking.submodules?.find(
    (path) => `${command}\n${output}`.includes(`${path}/`) || mentions(`${command}\n${complaints}`, basename(path)),
  );
  if (submodule)
    return `the submodule ${submodule} is empty. Run \`git submodule update --init --recursive\` in your checkout, or in tasks.setup.`;
  for (const path of lacking.paths) {
    const name = basename(path);
    const isDependencies = DEPENDENCIES.test(name);
    const isEnvironment = isDependencies || ENV_FILE.test(name);
    const isBlamed = isEnvironment
      ? mentions(`${command}\n${complaints}`, name) || (isDependencies && lacksPackage(name, output))
      : !path.endsWith("/") && mentions(complaints, name);
    if (!isBlamed) continue;
    const shown = path.replace(/\/$/, "");
    return `it lacks ${shown}. ${isDependencies ? `${INSTALL}, or list it in tasks.copy.` : "List it in tasks.copy in remora.yaml."}`;
  }
  const variable = lacking.variables.find(({ name }) => mentions(complaints, name));
  if (variable) return `it lacks ${variable.file}, which sets ${variable.name}. List it in tasks.copy in remora.yaml.`;
  const nodePackage = missingNodePackage(output);
  if (nodePackage && lacking.uninstalledManifest.includes(`"${nodePackage}"`))
    return `it lacks node_modules. ${INSTALL}.`;
  // A program named by its path may be the very script that the task is to write.
  const program = exitCode === 127 ? output.match(/(?:^|: )([\w.+-]+): (?:command )?not found/m)?.[1] : undefined;
  const tool = program ?? output.match(/: No module named (\w+)$/m)?.[1];
  if (tool) return `${tool} was not found. ${INSTALL}, or correct the check.`;
  if (exitCode === 2 && /^\/bin\/sh: .*syntax error/i.test(output))
    return "/bin/sh cannot parse it. Correct it with --check.";
  return undefined;
}

function lacksPackage(folder: string, output: string): boolean {
  if (folder !== "node_modules") return folder.endsWith("venv") && /No module named/.test(output);
  return (
    missingNodePackage(output) !== undefined || /^sh: (\d+: |line \d+: )?[\w.-]+: (command )?not found/m.test(output)
  );
}

function missingNodePackage(output: string): string | undefined {
  return output.match(/Cannot find (?:module|package) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)/)?.[1];
}

function mentions(text: string, name: string): boolean {
  return text.includes(name) && text.split(/[\s'"`/:=,;()[\]<>]+/).some((word) => word === name || word === `${name}.`);
}
