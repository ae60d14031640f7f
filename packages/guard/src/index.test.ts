import { spawn } from "node:child_process";
import { join } from "node:path";
import { isRunning, pidsIn } from "@remora/test-kit/processes";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { imitateMacos, sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { spawnGuarded } from "./index.ts";

/** Starts a process in a group of its own, and ignores a polite request to end. */
const STUBBORN = `
const { pid } = require("node:child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
process.on("SIGTERM", () => {});
require("node:fs").writeFileSync("pids", pid + " " + process.pid + "\\n");
setInterval(() => {}, 1000);`;

it("ends a program that resists, and a process that has left its group", async () => {
  const { dir, env } = sandbox();
  const { end } = spawnGuarded(process.execPath, ["-e", STUBBORN], { cwd: dir, env });
  const pids = await pidsIn(join(dir, "pids"));
  expect(pids.filter(isRunning)).toHaveLength(2);
  await end();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

it("finds such a process by its parent on macOS, where its environment is hidden", async () => {
  imitateMacos();
  const { dir, env } = sandbox();
  const { end } = spawnGuarded(process.execPath, ["-e", STUBBORN.replace("detached:", "env: {}, detached:")], {
    cwd: dir,
    env,
  });
  const pids = await pidsIn(join(dir, "pids"));
  await end();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

it("ends both when their owner is killed", async () => {
  const box = sandbox();
  const call = JSON.stringify([process.execPath, ["-e", STUBBORN], { cwd: box.dir, env: box.env }]);
  const script = `import(${JSON.stringify(new URL("index.ts", import.meta.url))}).then((guard) => guard.spawnGuarded(...${call}))`;
  const owner = spawn(process.execPath, ["--import=tsx", "--conditions=remora-source", "-e", script], {
    cwd: CHECKOUT,
    env: box.env,
  });
  box.defer(() => owner.kill("SIGKILL"));
  const pids = await pidsIn(join(box.dir, "pids"));
  expect(pids.filter(isRunning)).toHaveLength(2);
  owner.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

it("ends both when their owner is killed in the very moment that it starts them", async () => {
  const box = sandbox();
  const call = JSON.stringify([process.execPath, ["-e", STUBBORN], { cwd: box.dir, env: box.env }]);
  // The owner never comes back from starting the program.
  const script = `
    const { prototype } = require("node:child_process").ChildProcess, { spawn } = prototype;
    prototype.spawn = function (options) {
      const result = spawn.call(this, options);
      if (options.args.at(-1).includes("pids")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      return result;
    };
    import(${JSON.stringify(new URL("index.ts", import.meta.url))}).then((guard) => guard.spawnGuarded(...${call}))`;
  const owner = spawn(process.execPath, ["--import=tsx", "--conditions=remora-source", "-e", script], {
    cwd: CHECKOUT,
    env: box.env,
  });
  box.defer(() => owner.kill("SIGKILL"));
  const pids = await pidsIn(join(box.dir, "pids"));
  box.defer(() => {
    for (const pid of pids.filter(isRunning)) process.kill(pid, "SIGKILL");
  });
  owner.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});
