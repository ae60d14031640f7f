import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAgent } from "@remora/test-kit/agent-programs";
import { configureCodex, openaiResponses } from "@remora/test-kit/codex";
import { remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { AGENT_STATUS } from "@remora/test-kit/status";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { BAD_REQUEST, INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";
import { EDIT, SHELL_EDIT, writeStory } from "./feedback-story.ts";

const timeout = INSTALL_TIMEOUT_MS;

async function openCodex({ sharedServer, config = (text) => text, trust = true, story = undefined }) {
  const scene = story ?? setScene();
  const { box, root, tool } = scene;
  const input = {
    cmd: tool?.command,
    sandbox_permissions: "require_escalated",
    justification: "May I?",
    yield_time_ms: 30_000,
  };
  const replies = {
    tool: { calls: [{ name: "exec_command", input }] },
    slow: { text: [NEVER] },
    fail: BAD_REQUEST,
  };
  const script = ({ body }) => {
    const last = JSON.stringify(body.input.at(-1));
    return replyTo(last.includes("task title") ? "" : last, replies);
  };
  const env = configureCodex(box, await startModelServer(box, story?.script ?? script, openaiResponses), {
    folder: root,
    sharedServer,
  });
  const path = join(box.home, ".codex/config.toml");
  writeFileSync(path, config(readFileSync(path, "utf8")));
  const desk = await openDesk(scene, "codex", env, story && ["feedback"]);
  // The shared server outlives tmux, and its own stop command waits a minute for an open turn.
  const serverPid = () => JSON.parse(readFileSync(join(box.home, ".codex/app-server-daemon/daemon.pid"), "utf8")).pid;
  if (sharedServer) box.defer(() => process.kill(serverPid(), "SIGKILL"));
  desk.tmux.enter("%0", "codex");
  await desk.sees("Trust all and continue");
  // Keys that come as the dialog opens are dropped.
  const isChosen = () => desk.tmux.capture().includes(trust ? "› 2." : "› 3.");
  await expect.poll(() => isChosen() || desk.tmux.keys("%0", "Down"), { interval: 1000 }).toBe(true);
  await desk.say("");
  await desk.sees("OpenAI Codex");
  const places = async () =>
    (await desk.status.agents()).map(({ session, pane, state }) => `${session} ${pane} ${state}`);
  const isReady = (pane) => expect.poll(() => desk.tmux.format("#{pane_title}", pane)).toMatch(/[0-9a-f]{8}-/);
  return { ...desk, box, root, places, isReady };
}

it.each([true, false])(
  "follows the real Codex through a session (shared server: %s)",
  { timeout },
  async (sharedServer) => {
    const { box, tmux, sees, leads, approveTool, interrupt, isReady } = await openCodex({ sharedServer });
    await isReady("%0");
    await approveTool("Bash: touch /", async () => {
      await sees("Yes, proceed");
      await expect.poll(() => tmux.format("#{pane_title}")).toContain("Action Required");
    });
    await interrupt();
    await leads("DO:fail", "waiting error");

    const env = { PATH: `${await installAgent("codex")}:${box.env.PATH}` };
    const { findings } = JSON.parse((await remora(box, ["doctor", "--json"], { env })).stdout);
    expect(findings.filter(({ target }) => target === "codex")).toMatchObject([{ level: "ok" }]);
    await leads("/quit", undefined);
  },
);

it("finds each session's own pane under the shared server", { timeout }, async () => {
  const { root, tmux, say, places, isReady } = await openCodex({ sharedServer: true });
  await isReady("%0");
  await say("DO:slow");
  const second = tmux.newSession("second", root);
  tmux.enter(second, "codex");
  await isReady(second);
  await say("hello there", second);
  await expect.poll(places).toEqual(["dev %0 working", `second ${second} waiting`]);

  const [group] = execFileSync("ps", ["-o", "tpgid=", "-p", tmux.format("#{pane_pid}", second)], {
    encoding: "utf8",
  }).match(/\d+/);
  process.kill(-Number(group), "SIGKILL");
  await expect.poll(places).toEqual(["dev %0 working"]);
});

it("marks no pane under the shared server when the title does not name the session", { timeout }, async () => {
  const config = (text) => `${text}[tui]\nterminal_title = ["project-name"]\n`;
  const { tmux, say, places } = await openCodex({ sharedServer: true, config });
  await say("DO:slow");
  await expect.poll(places).toEqual(["project null working"]);
  await expect.poll(() => tmux.option("@agent_status_plain")).toBe("project ●");
  expect(tmux.format("#{@agent_state}")).toBe("");
});

it("shows a finished turn through notify alone", { timeout }, async () => {
  const config = (text) => `notify = ${JSON.stringify([process.execPath, AGENT_STATUS, "notify"])}\n${text}`;
  const { leads, isReady } = await openCodex({ sharedServer: true, config, trust: false });
  await isReady("%0");
  await leads("hello there", "waiting done");
  await leads("/quit", undefined);
});

it("gives feedback to the real Codex", { timeout }, async () => {
  const patch = `*** Begin Patch\n*** Update File: lib.py\n@@\n-${EDIT.from}\n+${EDIT.to}\n*** End Patch`;
  const commands = ["sed -n 1,20p lib.py", `apply_patch <<'EOF'\n${patch}\nEOF`, SHELL_EDIT];
  const story = await writeStory(sandbox(), () => commands.map((cmd) => ({ name: "exec_command", input: { cmd } })));
  // Its own sandbox needs kernel features that a container may lack.
  const config = (text) => `sandbox_mode = "danger-full-access"\n${text}`;
  const desk = await openCodex({ sharedServer: true, config, story });
  await desk.isReady("%0");
  // No hook runs before its first prompt, and the story must see every state.
  await desk.status.start();
  await story.play(desk);
});
