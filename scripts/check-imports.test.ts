import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { CHECKOUT } from "../packages/test-kit/src/sandbox.ts";
import { sandbox } from "../packages/test-kit/src/vitest.ts";

it.each([
  ['import { x } from "@remora/protocol";', 0],
  ['import { x } from "@remora/rpc/internal";', 1],
  ['const x = await import("@remora/claude");', 1],
  ['export * from "../../rpc/src/index.ts";', 1],
])("%s in packages/swarm exits with %i", (line, status) => {
  const { root } = sandbox().project({ "packages/swarm/src/a.ts": line }, { git: false });
  expect(spawnSync(process.execPath, [`${CHECKOUT}/scripts/check-imports.js`, root]).status).toBe(status);
});
