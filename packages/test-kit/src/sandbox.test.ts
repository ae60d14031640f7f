import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { isRunning } from "./processes.ts";
import { until } from "./until.ts";
import { sandbox } from "./vitest.ts";

it("ends a detached program that still writes in it, and no other sandbox's", async () => {
  const [box, other] = [sandbox(), sandbox()];
  const [writer, bystander] = [box, other].map(({ env }) =>
    spawn("sh", ["-c", 'while :; do mkdir -p "$HOME/late"; done'], { env, detached: true, stdio: "ignore" }),
  );
  await until(() => existsSync(join(box.home, "late")));

  await box.dispose();

  await expect.poll(() => isRunning(writer.pid)).toBe(false);
  expect(existsSync(box.dir)).toBe(false);
  expect(isRunning(bystander.pid)).toBe(true);
});
