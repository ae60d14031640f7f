import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hostSocketPath } from "@remora/config";
import { remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { Wire } from "@remora/test-kit/wire";
import { expect, it } from "vitest";
import { findOrInstall, installHint, REFTABLE_GIT } from "../../../../../scripts/prepare/programs.js";

const price = (parameters, result = 1) => `def price(${parameters}):\n    return ${result}\n`;
const FILES = {
  "src/lib.py": price("item"),
  "src/shop.py": "from lib import price\n\n\ndef pay():\n    return price(1)\n",
};

it("holds mail during a cherry-pick, and knows the branch, in a reftable repository", async () => {
  const box = sandbox();
  const git = findOrInstall(REFTABLE_GIT);
  if (!git) throw new Error(installHint(REFTABLE_GIT));
  symlinkSync(git, join(box.home, "git"));
  Object.assign(box.env, { PATH: `${box.home}:${box.env.PATH}`, GIT_DEFAULT_REF_FORMAT: "reftable" });
  const project = box.project(FILES);
  expect(project.git("rev-parse", "--show-ref-format")).toBe("reftable");
  const cli = (...args) => remora(box, args, { cwd: project.root });
  project.git("switch", "-qc", "other");
  project.write({ "src/lib.py": price("item, unit"), NOTES: "other\n" });
  project.commit("Add a unit");
  project.git("switch", "-q", "main");
  project.write({ NOTES: "main\n" });
  project.commit("Add notes");
  await cli("index");
  expect(() => project.git("cherry-pick", "other")).toThrow();
  await cli("index");
  expect((await cli("inbox")).stdout).not.toContain("pay");
  project.git("cherry-pick", "--abort");

  project.write({ "src/lib.py": price("item, tax") });
  await cli("index");
  expect((await cli("inbox")).stdout).toContain("pay");

  const source = price("item, tax", 2);
  const model = await startModelServer(box, [{ calls: [{ name: "rewrite_self", input: { source } }] }]);
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const wire = await Wire.open(hostSocketPath(box.env, project.root));
  box.defer(() => wire.socket.destroy());
  const { proposal_id } = await wire.call("agent.chat", { agent_id: "src/lib.py::price", message: "double it" });
  project.git("switch", "-qc", "third");
  await expect(wire.call("proposal.accept", { proposal_id, unseen: true })).rejects.toThrow("The branch has changed");
});

it.each(["--no-colocate", "--colocate"])(
  "shares notes between Jujutsu's workspaces and subfolders, with %s",
  async (flag) => {
    const box = sandbox();
    const { root } = box.project(FILES, { git: false });
    const jj = (...args) => execFileSync("jj", args, { cwd: root, env: box.env, stdio: "pipe" });
    jj("git", "init", flag);
    jj("commit", "-m", "Start");
    jj("workspace", "add", "../second");

    await remora(box, ["note", "lib.py::price", "In cents"], { cwd: join(root, "src") });
    await remora(box, ["note", "src/lib.py::price", "Never negative"], { cwd: join(box.dir, "second") });
    for (const cwd of [root, join(box.dir, "second")]) {
      const { notes } = JSON.parse((await remora(box, ["show", "src/lib.py::price", "--json"], { cwd })).stdout);
      expect(notes.map(({ text }) => text)).toEqual(["In cents", "Never negative"]);
    }
  },
);

it("works on a file with :: in its name, and names one whose name is not UTF-8 as skipped", async () => {
  const box = sandbox();
  const { root } = box.project({});
  writeFiles(root, { "a::b.py": price("item") });
  writeFileSync(Buffer.from(`${root}/café.py`, "latin1"), price("item"));
  const cli = async (...args) => {
    const { stdout, stderr } = await remora(box, args, { cwd: root });
    return stdout + stderr;
  };
  expect(await cli("index")).toMatch(/caf.\.py.*its name is not UTF-8/);
  await cli("note", "a::b.py::price", "In cents");
  await cli("note", "a::b.py", "The price list");
  await cli("stop");
  expect(await cli("show", "a::b.py:2")).toContain("In cents");
  expect(await cli("show", "a::b.py")).toContain("The price list");
});
