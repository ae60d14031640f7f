import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";

const files = { "a.py": "def one():\n    return 1\n\n\ndef two():\n    return 2\n" };
const NO_ZERO = "! grep -Hn 'return 0' a.py";

async function checked(checks, { isTrusted = true, check_after_accept = true } = {}) {
  const swarm = await rig(files, {
    config: { tasks: { checks }, swarm: { check_after_accept } },
    isTrusted: () => isTrusted,
  });
  const runs = () => swarm.heard.flatMap(([method, run]) => (method === "checks.finished" ? run.passed : []));
  const inbox = async (name) =>
    (await swarm.select(`a.py::${name}`)).inbox.flatMap(({ from_name, content }) =>
      from_name === "checks" ? content.summary : [],
    );
  swarm.model.play([rewrite("def two():\n    return 0")]);
  return { ...swarm, runs, inbox, proposal: await swarm.chat("a.py::two") };
}

it("puts a failure in the inbox and the prompt of its construct after an accept, and withdraws it on a pass", async () => {
  const { accept, call, chat, model, runs, inbox, proposal } = await checked(["true", NO_ZERO]);
  await accept(proposal);
  await expect.poll(runs).toEqual([false]);
  expect([await inbox("one"), await inbox("two")]).toEqual([[], [expect.stringMatching(/line 6: return 0/)]]);
  await chat("a.py::two");
  expect(model.requests.at(-1).prompt).toContain("error on line 6");
  await call("proposal.undo");
  await expect.poll(runs).toEqual([false, true]);
  expect(await inbox("two")).toEqual([]);
});

it("waits for an edit in a buffer to be saved, and runs again when the fix is", async () => {
  const { editor, save, swarm, runs, proposal } = await checked([NO_ZERO]);
  const nvim = editor();
  await nvim.open("a.py");
  await nvim.call("proposal.accept", { proposal_id: proposal.proposal_id });
  expect(swarm.isBusy).toBe(false);
  await save({ "a.py": nvim.text("a.py") });
  await expect.poll(runs).toEqual([false]);
  await save(files);
  await expect.poll(runs).toEqual([false, true]);
  await save(files);
  expect(swarm.isBusy).toBe(false);
});

it("ends a run that a newer one has overtaken", async () => {
  const { call, project, runs } = await checked(["test -e started || { touch started; sleep 600; }"]);
  const first = call("checks.run");
  await expect.poll(() => existsSync(project.path("started"))).toBe(true);
  expect(await Promise.all([first, call("checks.run")])).toMatchObject([{ passed: true }, { passed: true }]);
  expect(runs()).toEqual([true]);
});

it("runs nothing unless it is asked to, and never in an untrusted project", async () => {
  const off = await checked(["touch ran"], { check_after_accept: false });
  await off.accept(off.proposal);
  expect([off.swarm.isBusy, existsSync(off.project.path("ran"))]).toEqual([false, false]);

  const { accept, call, project, notices, proposal } = await checked(["touch ran"], { isTrusted: false });
  await accept(proposal);
  await expect(call("checks.run")).rejects.toMatchObject({ code: "untrusted" });
  expect([notices, existsSync(project.path("ran"))]).toEqual([[expect.stringContaining("remora trust")], false]);
});
