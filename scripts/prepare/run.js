import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The top of this repository. */
export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Runs a program on this terminal, and gives its exit status.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: CHECKOUT, stdio: "inherit", ...options });
  if (error) fail(`Cannot run ${command}: ${error.message}`);
  return status ?? 1;
}

/**
 * What a program prints, or undefined if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {string} [cwd]
 */
export function output(command, args, cwd = CHECKOUT) {
  const { status, stdout } = spawnSync(command, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  return status === 0 ? stdout : undefined;
}

/** @param {string} name */
export function onPath(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
