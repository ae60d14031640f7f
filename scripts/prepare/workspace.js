import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CHECKOUT, fail, run } from "./run.js";

const MODULES = join(CHECKOUT, "node_modules");

/** Installs the dependencies and builds, each only if something changed. Progress goes to stderr. */
export function prepareWorkspace() {
  if (Number.parseInt(process.versions.node, 10) < 20) {
    fail(`Remora needs Node 20 or later, and this is ${process.version}. See https://nodejs.org/en/download`);
  }
  whenChanged("abi", () => `${process.platform} ${process.arch} ${process.versions.modules}`, dropNativeBuilds);
  whenChanged("install", () => digest(readFileSync(join(CHECKOUT, "pnpm-lock.yaml"))), install);
  build();
}

/** The environment for the workspace's own tools. */
export function workspaceEnv() {
  const prefix = dirname(dirname(realpathSync(process.execPath)));
  return {
    // With Node's own headers, node-gyp downloads nothing.
    ...(existsSync(join(prefix, "include/node/node.h")) && { npm_config_nodedir: prefix }),
    JOBS: "max",
    ...process.env,
    PATH: [join(MODULES, ".bin"), process.env.PATH].join(delimiter),
    TURBO_TELEMETRY_DISABLED: "1",
    TURBO_NO_UPDATE_NOTIFIER: "1",
    npm_config_update_notifier: "false",
  };
}

/**
 * @param {string} step
 * @param {() => string} fingerprint
 * @param {(hasRunBefore: boolean) => void} work
 */
function whenChanged(step, fingerprint, work) {
  const stamp = join(MODULES, `.remora-${step}`);
  const last = existsSync(stamp) ? readFileSync(stamp, "utf8") : undefined;
  if (last === fingerprint()) return;
  work(last !== undefined);
  mkdirSync(MODULES, { recursive: true });
  writeFileSync(stamp, fingerprint());
}

/**
 * SQLite's binding fits one major version of Node.
 * @param {boolean} hasRunBefore
 */
function dropNativeBuilds(hasRunBefore) {
  if (hasRunBefore) rmSync(MODULES, { recursive: true, force: true });
}

function install() {
  console.error("Installing dependencies. The first time, SQLite may take a few minutes to compile.");
  const { packageManager } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  const args = ["--yes", packageManager, "install", "--frozen-lockfile", "--prod=false"];
  if (runTool("npx", [...args, "--config.confirmModulesPurge=false"]) === 0) return;
  fail("The install failed. It needs the npm registry and, to compile SQLite, a C++ compiler, make and Python 3.");
}

/** Turbo builds only the packages that changed. */
function build() {
  if (runTool("pnpm", ["--silent", "run", "build"]) !== 0) fail("The build failed: see above.");
}

/**
 * @param {string} command
 * @param {string[]} args
 */
function runTool(command, args) {
  return run(command, args, { env: workspaceEnv(), stdio: ["ignore", 2, 2] });
}

/** @param {string | Buffer} data */
function digest(data) {
  return createHash("sha256").update(data).digest("hex");
}
