import { execFileSync } from "node:child_process";
import { remora } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

it.each([
  ["remora ri", "ripple"],
  ["remora ripple --dr", "--dry-run"],
  ["remora tasks mer", "merge"],
  ["remora completion z", "zsh"],
])("bash completes %j", async (line, expected) => {
  const box = sandbox();
  const { stdout } = await remora(box, ["completion", "bash"]);
  const script = `${stdout}\nCOMP_WORDS=(${line}); COMP_CWORD=${line.split(" ").length - 1}; _remora; echo $COMPREPLY`;
  expect(execFileSync("bash", ["-c", script], { env: box.env, encoding: "utf8" })).toBe(`${expected}\n`);
});
