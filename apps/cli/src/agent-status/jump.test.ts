import { remora } from "@remora/test-kit/commands";
import { AGENT_STATUS, TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

/** A user in `%0`, with the keys that set-up binds. */
async function start() {
  const box = sandbox();
  const status = new TestStatus(box);
  await remora(box, ["setup", "--yes", "tmux"]);
  const tmux = new TestTmux(box, { config: null });
  await status.start();
  const client = await tmux.attach();
  const report = async (pane, state, reason, fields = {}) => {
    await status.call("upsert", { session: "-", agent: "claude", tmux: tmux.variable, pane, state, reason, ...fields });
    return pane;
  };
  const isAt = (pane) => expect.poll(() => tmux.run("list-clients", "-F", "#{pane_id}")).toBe(pane);
  return { box, tmux, status, client, report, isAt };
}

it("jumps to the most urgent agent, then to each of the others, then round again", async () => {
  const { tmux, client, report, isAt } = await start();
  client.keys("C-b", "a");
  await expect.poll(() => client.bar()).toBe("No agent is waiting.");
  const failed = await report(tmux.newSession("web"), "waiting", "error");
  await report(tmux.newWindow(), "working");
  const older = await report(tmux.newSession("zoo"), "waiting", "permission");
  const newer = await report(
    tmux.run("split-window", "-dP", "-F", "#{pane_id}", "-t", tmux.newWindow()),
    "waiting",
    "permission",
  );
  for (const pane of [older, newer, failed, older]) {
    client.keys("C-b", "a");
    await isAt(pane);
  }
  // The one after is still next when the user has answered this one.
  await report(older, "working");
  client.keys("C-b", "a");
  await isAt(newer);
});

it("picks in a popup that shows state, reason, age, folder, branch and the pane", async () => {
  const { box, tmux, client, report, isAt } = await start();
  const project = box.project({ "a.txt": "" }, { name: "shop" });
  project.git("switch", "-qc", "fix/cart");
  const asking = await report(tmux.newSession("api"), "waiting", "permission", { cwd: project.root });
  const working = await report(tmux.newSession("web", project.root), "working", undefined, { agent: "codex" });
  tmux.enter(asking, "echo May I $((6 * 7))");
  tmux.enter(working, "echo Busy $((7 * 7))");

  client.keys("C-b", "A");
  await expect
    .poll(() => client.screen())
    .toMatch(/> 1 ◉ waiting +permission +\d+s +api +claude +\S+shop +fix\/cart.*May I 42/s);
  client.keys("j");
  await expect.poll(() => client.screen()).toMatch(/> 2 ● working .*codex +\S+shop +fix\/cart.*Busy 49/s);
  await report(asking, "idle");
  await expect.poll(() => client.screen()).toMatch(/> 1 ● working/);
  client.keys("Escape");
  await expect.poll(() => client.screen()).not.toContain("│");
  await isAt("%0");

  client.keys("C-b", "A");
  await expect.poll(() => client.screen()).toContain("codex");
  client.keys("/", "a", "p", "i", "Enter");
  await isAt(asking);
  expect(tmux.format("#{pane_in_mode}")).toBe("0");
});

it("cuts a long line of the preview cleanly, and has no colours under NO_COLOR", async () => {
  const { tmux, report } = await start();
  const pane = await report(tmux.newSession("api"), "working");
  tmux.enter(pane, `clear; printf '\\033[31m%0100dZ\\033[0m\\n' 0`);
  const narrow = tmux.run("split-window", "-hP", "-l", "60", "-F", "#{pane_id}", "-t", "%0");
  tmux.enter(narrow, `NO_COLOR=1 ${AGENT_STATUS} pick --here`);
  await expect.poll(() => tmux.capture(narrow)).toMatch(/1 ● working.*\n0{59}\n/s);
  expect(tmux.capture(narrow, "-e")).not.toMatch(/\[3[1-7]m/);
});
