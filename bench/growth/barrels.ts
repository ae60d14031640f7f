import type { Files, Sandbox } from "@remora/test-kit/sandbox";
import { cpuMilliseconds, residentMegabytes } from "../swarm/process-use.ts";
import { indexedHost, repeat, storedKilobytes } from "./host.ts";

interface Barrel {
  extension: string;
  index: string;
  passOn(module: string): string;
  define(n: number): string;
  use(n: number): string;
}

export const BARRELS = {
  "export *": {
    extension: "ts",
    index: "index",
    passOn: (module) => `export * from "./${module}";\n`,
    define: (n) => `export function f${n}(a: number) {\n  return a + ${n};\n}\n`,
    use: (n) => `import { f${n} } from "../lib";\n\nexport function use${n}() {\n  return f${n}(1);\n}\n`,
  },
  "import *": {
    extension: "py",
    index: "__init__",
    passOn: (module) => `from .${module.replace("__init__", "")} import *\n`,
    define: (n) => `def f${n}(a):\n    return a + ${n}\n`,
    use: (n) => `from lib import *\n\n\ndef use${n}():\n    print(f${n}(1))\n`,
  },
} satisfies Record<string, Barrel>;

/** Indexes `size` modules behind one barrel, each used by one file, and then adds a function to one of them. */
export async function indexBarrel(box: Sandbox, barrel: Barrel, size: number, { hasCycles = false } = {}) {
  const { extension, index, passOn, define, use } = barrel;
  const files: Files = { [`lib/${index}.${extension}`]: repeat(size, (n) => passOn(`m${n}`)) };
  for (let n = 0; n < size; n++) {
    files[`lib/m${n}.${extension}`] = (hasCycles ? passOn(index) : "") + define(n);
    files[`app/u${n}.${extension}`] = use(n);
  }
  const project = box.project(files);
  const { wire, pid, cpuOf, stop } = await indexedHost(box, project.root);
  const [cpu, memory] = [cpuMilliseconds(pid), residentMegabytes(pid)];
  const last = await wire.call("agent.callers", { agent_id: `lib/m${size - 1}.${extension}::f${size - 1}` });
  if (last.total !== 1) throw new Error(`The last module has ${last.total} callers, not 1`);
  const path = `lib/m0.${extension}`;
  project.write({ [path]: project.read(path) + define(size) });
  const saveCpu = await cpuOf(() => wire.call("buffer.changed", { path }));
  await stop();
  return { cpu, memory, saveCpu, disk: storedKilobytes(box) };
}
