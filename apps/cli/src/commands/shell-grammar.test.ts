import { REMORA } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";

it("does not wait for V8 to optimise the shell's lexer", async () => {
  const box = sandbox();
  const project = box.project({ "a.txt": "a\n" });
  project.write({ "build.sh": 'build() {\n  echo "$1" | tr a-z A-Z\n}\n'.repeat(50) });
  const args = ["--trace-wasm-compilation-times", REMORA, "diff"];
  const { stdout } = await execa(process.execPath, args, { cwd: project.root, env: box.env, extendEnv: false });
  // The lexer is the only function of over 100 kB.
  const compilers = [...stdout.matchAll(/using (\w+), .* bodysize \d{6,}/g)].map(([, compiler]) => compiler);
  expect(compilers).toEqual(["Liftoff"]);
});
