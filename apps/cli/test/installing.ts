import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { execa } from "execa";
import { findOrInstall, installHint } from "../../../scripts/prepare/programs.js";
import { workspaceEnv } from "../../../scripts/prepare/workspace.js";

export const MINUTES = 60_000;

/** The path of a Node of that major version, with an npm beside it. */
export function nodeOfVersion(major) {
  const version = { flag: "--version", pattern: new RegExp(`^v${major}\\.`) };
  const program = {
    title: `Node ${major}`,
    command: "node",
    folder: `node-${major}`,
    conda: [`nodejs=${major}`],
    version,
    page: "https://nodejs.org",
  };
  const path = findOrInstall(program);
  if (!path) throw new Error(installHint(program));
  return path;
}

/** Runs a package manager with the real user's registry settings and caches, under the given Node. */
export function installer(node, first = dirname(node)) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_|pnpm_|VITEST|NODE_ENV|NODE_PATH|INIT_CWD)/i.test(name),
  );
  const folders = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules"));
  const env = {
    ...Object.fromEntries(own),
    PATH: [first, dirname(node), ...folders].join(":"),
    JOBS: "max",
    npm_config_nodedir: dirname(dirname(node)),
  };
  return (cwd, command, ...args) => execa(command, args, { cwd, env, extendEnv: false, stdin: "ignore" });
}

/** The same with npm 12, which refuses git URLs and install scripts unless it is told otherwise. */
export async function strictInstaller(box, node) {
  await installer(node)(box.dir, "npm", "install", "-g", "--prefix", `${box.dir}/npm`, "npm@12");
  return installer(node, `${box.dir}/npm/bin`);
}

/** The options of one of the README's `npm install` commands, by how that command ends. */
export function readmeOptions(ending) {
  const command = readFileSync(`${CHECKOUT}/README.md`, "utf8")
    .match(/npm install -g [^`\n]*/g)
    .find((each) => each.endsWith(ending));
  return command.slice("npm install ".length, -ending.length).trim().split(" ");
}

export function pnpm(cwd, ...args) {
  return execa("pnpm", args, { cwd, env: workspaceEnv() });
}

/** A repository with the checkout's files as they are now, and nothing built. */
export async function copyOfCheckout(box) {
  const copy = box.project({}, { name: "checkout" });
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
  });
  for (const path of stdout.split("\0").filter(Boolean)) cpSync(`${CHECKOUT}/${path}`, copy.path(path));
  copy.commit("Remora");
  return copy.root;
}

/** A Node at a path of its own, which a test can take away as a version manager would. */
export function removableNode(box, node, name) {
  mkdirSync(`${box.dir}/${name}`);
  cpSync(node, `${box.dir}/${name}/bin/node`, { dereference: true });
  symlinkSync(`${dirname(dirname(node))}/lib`, `${box.dir}/${name}/lib`);
  return `${box.dir}/${name}/bin/node`;
}

/** The same for an earlier commit, which a shallow clone lacks. */
export async function copyOfCommit(box, commit) {
  const copy = box.project({}, { name: commit });
  await execa("git", ["archive", commit], { cwd: CHECKOUT }).pipe("tar", ["-x", "-C", copy.root]);
  copy.commit("Remora");
  return copy.root;
}
