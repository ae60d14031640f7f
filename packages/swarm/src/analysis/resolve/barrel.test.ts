import fc from "fast-check";
import { expect, it } from "vitest";
import { rig } from "../../../test/rig.ts";
import { MIN_BARREL_WILDCARDS } from "./barrel.ts";
import { resolveProject } from "./fixtures/project.ts";

const range = (count: number) => Array.from({ length: count }, (_, n) => n);

const STYLES = {
  ts: {
    barrel: "lib/index.ts",
    passOn: (n) => `export * from "./m${n}";\n`,
    cycle: 'export * from "./index";\n',
    define: (n) => `export function f${n}() {}\n`,
    use: (n) => `import { f${n} } from "./lib";\nfunction use() { f${n}(); }\n`,
  },
  py: {
    barrel: "lib/__init__.py",
    passOn: (n) => `from .m${n} import *\n`,
    cycle: "from . import *\n",
    define: (n) => `def f${n}(): pass\n`,
    use: (n) => `from lib import *\ndef use(): print(f${n}())\n`,
  },
  rs: {
    barrel: "lib/mod.rs",
    passOn: (n) => `mod m${n};\npub use m${n}::*;\n`,
    cycle: "pub use super::*;\n",
    define: (n) => `pub fn f${n}() {}\n`,
    use: (n) => `use crate::lib::*;\nfn run() { f${n}(); }\n`,
  },
};

function project(extension: string, size: number) {
  const { barrel, passOn, cycle, define, use } = STYLES[extension];
  return Object.fromEntries([
    [
      "main.rs",
      `mod lib;\n${range(size)
        .map((n) => `mod u${n};\n`)
        .join("")}`,
    ],
    [barrel, range(size).map(passOn).join("")],
    ...range(size).map((n) => [`lib/m${n}.${extension}`, cycle + define(n)]),
    ...range(size).map((n) => [`u${n}.${extension}`, use(n)]),
  ]);
}

it.each(Object.keys(STYLES))("stores lookups in step with a barrel's size, with cycles, in .%s", async (extension) => {
  const countLookups = async (size: number) => {
    const { results } = await resolveProject(project(extension, size));
    for (const n of range(size))
      expect(results.get(`u${n}.${extension}`).edges).toContainEqual(
        expect.objectContaining({ kind: "call", toPath: `lib/m${n}.${extension}`, toName: `f${n}` }),
      );
    return [...results.values()].flatMap(({ lookups, barrels }) => [...lookups, ...barrels.flat(2)]).length;
  };
  expect(await countLookups(100)).toBeLessThan(11 * (await countLookups(10)));
});

it("finds behind a barrel what a search of each import finds", async () => {
  const lines = ["def f(): pass", "def _g(): pass", "__all__ = ['_g']", "from c import *", "from lib import *"];
  const text = fc.subarray(lines).map((some) => some.join("\n"));
  await fc.assert(
    fc.asyncProperty(fc.record({ "a.py": text, "b.py": text, "c.py": text }), async (modules) => {
      const calls = async (padding: number) => {
        const lib = `from a import *\nfrom b import *\n${range(padding)
          .map((n) => `from none${n} import *\n`)
          .join("")}`;
        const app = "import lib\ndef m(): lib.f(); lib._g()";
        return (await resolveProject({ ...modules, "lib.py": lib, "app.py": app })).calls("app.py::m");
      };
      expect(await calls(MIN_BARREL_WILDCARDS)).toEqual(await calls(0));
    }),
    { seed: 3, numRuns: 200 },
  );
});

it("follows a function that goes from behind a barrel, and comes back in another module", async () => {
  const it = await rig(project("ts", 8));
  await it.save({ "lib/m7.ts": "export const other = 1;\n" });
  expect(Object.keys(await it.badges())).toEqual(["u7.ts::use", "u7.ts::import ./lib"]);
  await it.save({ "lib/m2.ts": `${STYLES.ts.define(2)}export function f7(a = 1) { return a; }\n` });
  expect(await it.badges()).toEqual({});
  expect((await it.call("agent.callers", { agent_id: "lib/m2.ts::f7" })).total).toBe(1);
});
