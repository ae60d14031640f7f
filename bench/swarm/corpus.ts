import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import type { Sandbox, TestProject } from "@remora/test-kit/sandbox";

/** CPython's Lib: `$REMORA_BENCH_LIB`, or that of the `python3` on PATH. */
function pythonLib(): string {
  const ask = (): string =>
    execFileSync("python3", ["-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"], { encoding: "utf8" });
  return process.env.REMORA_BENCH_LIB ?? ask().trim();
}

/** A git repository with Lib's Python files at its root, and `copies - 1` more of them in folders. */
export function libProject(box: Sandbox, copies: number): TestProject {
  const project = box.project({}, { name: `lib${copies}` });
  const filter = (path: string): boolean =>
    /\.py$|^[^.]+$/.test(basename(path)) && !/^(site-packages|__pycache__)$/.test(basename(path));
  const lib = pythonLib();
  for (let copy = 0; copy < copies; copy++) {
    cpSync(lib, join(project.root, copy === 0 ? "" : `copy${copy}`), {
      recursive: true,
      filter: (path) => path === lib || filter(path),
    });
  }
  project.git("config", "gc.auto", "0");
  project.commit("Lib");
  return project;
}
