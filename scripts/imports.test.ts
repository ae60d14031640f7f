import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { CHECKOUT, writeFiles } from "../packages/test-kit/src/sandbox.ts";
import { sandbox } from "../packages/test-kit/src/vitest.ts";

const SWARM = "packages/swarm/src";

/** The rules that these files break, as "rule: importer", in a workspace that also has protocol and rpc. */
function brokenBy(files) {
  const project = sandbox().project(files, { git: false });
  mkdirSync(project.path("node_modules/@remora"), { recursive: true });
  for (const name of ["protocol", "rpc"]) {
    const exports = { ".": { "remora-source": "./src/index.ts", default: "./dist/index.js" } };
    writeFiles(project.path(`packages/${name}`), { "package.json": JSON.stringify({ exports }), "src/index.ts": "" });
    symlinkSync(project.path(`packages/${name}`), project.path(`node_modules/@remora/${name}`));
  }
  const args = ["--config", `${CHECKOUT}/scripts/imports.config.js`, "packages"];
  const { stdout, status } = spawnSync(`${CHECKOUT}/node_modules/.bin/depcruise`, args, {
    cwd: project.root,
    env: { ...process.env, NO_COLOR: "1" },
    encoding: "utf8",
  });
  const broken = [...stdout.matchAll(/error (\S+ \S+)/g)].map(([, found]) => found.replace(`${SWARM}/`, ""));
  expect(status).toBe(broken.length);
  return broken.sort();
}

it("takes an import down the table or the layers, and any import in a test", () => {
  expect(
    brokenBy({
      [`${SWARM}/api/a.ts`]: 'import "@remora/protocol"; import "../store/b.ts"; // import "@remora/rpc";',
      [`${SWARM}/store/b.ts`]: "",
      [`${SWARM}/store/b.test.ts`]: 'import "@remora/rpc"; import "../api/a.ts";',
    }),
  ).toEqual([]);
});

it("refuses each kind of wrong import, also of types alone", () => {
  expect(
    brokenBy({
      [`${SWARM}/plain.ts`]: 'import { x } from "@remora/rpc";',
      [`${SWARM}/lazy.ts`]: 'const x = await import("@remora/rpc");',
      [`${SWARM}/by-path.ts`]: 'export * from "../../protocol/src/index.ts";',
      [`${SWARM}/missing.ts`]: 'import "@remora/claude";',
      [`${SWARM}/store/up.ts`]: 'import type { A } from "../api/a.ts";',
      [`${SWARM}/api/a.ts`]: 'import type { B } from "./b.ts";',
      [`${SWARM}/api/b.ts`]: 'export type B = import("./a.ts").A;',
      [`${SWARM}/analysis/one/a.ts`]: 'import type { B } from "../two/b.ts";',
      [`${SWARM}/analysis/one/b.ts`]: "",
      [`${SWARM}/analysis/two/a.ts`]: 'import type { B } from "../one/b.ts";',
      [`${SWARM}/analysis/two/b.ts`]: "",
      [`${SWARM}/fresh/a.ts`]: 'import "../api/a.ts";',
      "packages/fresh/src/a.ts": 'import "@remora/protocol";',
    }),
  ).toEqual([
    "file-cycle: api/a.ts",
    "folder-cycle: analysis/one",
    "folder-cycle: analysis/two",
    "package-table: lazy.ts",
    "package-table: plain.ts",
    "path-into-package: by-path.ts",
    "swarm-layers: store/up.ts",
    "unlisted-layer: fresh/a.ts",
    "unlisted-package: packages/fresh/src/a.ts",
    "unresolved: missing.ts",
  ]);
});
