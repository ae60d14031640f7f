// The built daemon and hook, on real tmux.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { AGENT_STATUS, AGENT_STATUS_HOOK, TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";

const THREAD = "01a2ab90-a4c2-7d72-8314-b9ed66e519e";

async function start() {
  const box = sandbox();
  const tmux = new TestTmux(box);
  const status = new TestStatus(box);
  const daemon = await status.start();
  const send = (event, fields = {}, { pane = "%0", server = tmux, bridge = "claude", env = {} } = {}) => {
    const payload = { session_id: `${server.socket}${pane}`, cwd: "/work/shop", hook_event_name: event, ...fields };
    return status.hook(bridge, payload, { TMUX: server.variable, TMUX_PANE: pane, ...env });
  };
  const bar = (server = tmux) => expect.poll(() => server.option("@agent_status_plain"));
  return { box, tmux, status, daemon, send, bar };
}

describe("states", () => {
  it("is idle after a prompt and Esc", async () => {
    const { tmux, send } = await start();
    await send("UserPromptSubmit");
    await expect.poll(() => tmux.option("@agent_status")).toBe("dev #[fg=green]●#[fg=default]");
    await send("Interrupt");
    await expect.poll(() => tmux.option("@agent_status")).toBe("dev #[fg=colour244]○#[fg=default]");
  });

  it("is working from the approval on, before the tool has ended", async () => {
    const { box, status, send, bar } = await start();
    const file = (state) =>
      writeFiles(box.home, { [`.claude/sessions/${process.pid}.json`]: JSON.stringify({ status: state }) });
    const fields = { transcript_path: join(box.home, ".claude/projects/shop/1.jsonl"), tool_name: "Bash" };
    const options = { env: { CLAUDE_PID: `${process.pid}` } };
    file("busy");
    await send("UserPromptSubmit", fields, options);
    file("waiting");
    await send("PermissionRequest", fields, options);
    await bar().toBe("dev ◉");
    expect(await status.states()).toEqual(["waiting permission"]);
    file("busy");
    await bar().toBe("dev ●");
  });

  it("follows a title that stops asking", async () => {
    const { tmux, status, send, bar } = await start();
    const title = (text) => tmux.run("select-pane", "-t", "%0", "-T", text);
    await send("UserPromptSubmit", {}, { bridge: "codex" });
    await bar().toBe("dev ●");
    title("[ ! ] Action Required | shop");
    await expect.poll(() => status.states()).toEqual(["waiting question"]);
    title("⠋ shop");
    await bar().toBe("dev ●");
  });

  it("works on while a subagent does, but not for a dev server", async () => {
    const { status, send, bar } = await start();
    await send("UserPromptSubmit");
    await send("SubagentStop", { agent_id: "sub" });
    expect(await status.states()).toEqual(["working"]);
    await send("Stop", { background_tasks: [{ type: "subagent", status: "running" }] });
    expect(await status.states()).toEqual(["working"]);
    await send("Stop", { background_tasks: [{ type: "shell", status: "running" }] });
    await bar().toBe("dev ◉");
  });

  it("turns idle once a finished turn is looked at, while a dialog goes on waiting", async () => {
    const { tmux, status, send, bar } = await start();
    const [asking, finished] = [tmux.newWindow(), tmux.newWindow()];
    const client = await tmux.attach();
    await send("PermissionRequest", {}, { pane: asking });
    await send("Stop", {}, { pane: finished });
    await send("Stop", { session_id: "clock" });
    await bar().toBe("dev ◉");
    // Passing through the finished one is too short a look. The agent in %0 tells when two seconds are over.
    tmux.run("select-window", "-t", asking, ";", "select-window", "-t", finished);
    tmux.run("select-window", "-t", "%0");
    await expect.poll(() => status.states()).toEqual(["waiting permission", "waiting done", "idle"]);
    client.keys("C-b", "2");
    await expect.poll(() => status.states()).toEqual(["waiting permission", "idle", "idle"]);
    await send("Notification", { notification_type: "idle_prompt" }, { pane: finished });
    expect(await status.states()).toEqual(["waiting permission", "idle", "idle"]);
  });
});

describe("places", () => {
  it("follows a rename and a move, in the bar and in the window's state", async () => {
    const { tmux, send, bar } = await start();
    const pane = tmux.run("split-window", "-dP", "-F", "#{pane_id}");
    const elsewhere = tmux.newSession("api");
    await send("UserPromptSubmit");
    await send("PermissionRequest", {}, { pane });
    await expect.poll(() => tmux.format("#{@agent_state}")).toBe("waiting");
    tmux.run("rename-session", "-t", "dev", "web");
    await bar().toBe("web ◉●");
    tmux.run("join-pane", "-d", "-s", pane, "-t", elsewhere);
    await bar().toBe("api ◉  web ●");
    expect([tmux.format("#{@agent_state}"), tmux.format("#{@agent_state}", elsewhere)]).toEqual(["working", "waiting"]);
    tmux.run("move-window", "-s", "%0", "-t", "api:");
    await bar().toBe("api ◉●");
  });

  it("ends a lease with its pane or its server, but not one made by hand", async () => {
    const { tmux, status, send, bar } = await start();
    const [killed, exiting] = [tmux.newSession("a"), tmux.run("split-window", "-dP", "-F", "#{pane_id}", "-t", "%0")];
    for (const pane of ["%0", killed, exiting]) await send("SessionStart", {}, { pane });
    await status.run(["register", "--session", "x", "--pane", exiting, "--agent", "mine"], { TMUX: tmux.variable });
    await bar().toBe("a ○  dev ○");
    tmux.run("kill-pane", "-t", killed);
    await bar().toBe("dev ○");
    tmux.enter(exiting, "exit");
    await expect.poll(() => status.agents()).toHaveLength(2);
    tmux.kill();
    await expect.poll(() => status.agents()).toMatchObject([{ agent: "mine" }]);
  });

  it.each(["claude", "codex"])("drops a killed %s whose shell lives on", async (bridge) => {
    const { box, tmux, bar } = await start();
    const agent = `require("child_process").execSync("exec ${AGENT_STATUS_HOOK} ${bridge}", {
      input: '{"session_id":"1","hook_event_name":"UserPromptSubmit"}', env: { ...process.env, CLAUDE_PID: process.pid } });
      console.log("pid", process.pid); setTimeout(() => {}, 60000);`;
    writeFiles(box.dir, { "agent.cjs": agent });
    tmux.enter("%0", "node agent.cjs");
    await bar().toBe("dev ●");
    process.kill(Number((await until(() => /pid (\d+)/.exec(tmux.capture())))[1]), "SIGKILL");
    await bar().toBe("");
    expect(tmux.format("#{pane_dead}")).toBe("0");
  });

  it("marks no pane for a hook that has none", async () => {
    const { tmux, status, send, bar } = await start();
    await send("Stop", {}, { pane: "" });
    await bar().toBe("shop ◉");
    expect(await status.agents()).toMatchObject([{ pane: null }]);
    expect(tmux.format("#{@agent_state}")).toBe("");
  });

  it("finds the pane that a hook really runs in when it lacks TMUX_PANE", async () => {
    const { tmux, status } = await start();
    const pane = tmux.newWindow();
    tmux.enter(pane, `echo '{"hook_event_name":"Stop"}' | TMUX_PANE= ${AGENT_STATUS_HOOK} claude`);
    await expect.poll(() => status.agents()).toMatchObject([{ session: "dev", pane }]);
  });

  it("keeps two Codex sessions that report one pane apart, and places them by title", async () => {
    const { tmux, status, send, bar } = await start();
    await send("UserPromptSubmit", { session_id: `1${THREAD}` }, { bridge: "codex" });
    await send("Stop", { session_id: `2${THREAD}` }, { bridge: "codex" });
    await bar().toBe("dev ◉●");
    const pane = tmux.newSession("api");
    tmux.run("select-pane", "-t", pane, "-T", `${`2${THREAD}`.slice(0, 29)}...`);
    await send("UserPromptSubmit", { session_id: `2${THREAD}` }, { bridge: "codex" });
    await bar().toBe("api ●  dev ●");
    await expect.poll(() => tmux.format("#{@agent_title}", pane)).not.toBe("");
    tmux.run("select-pane", "-t", pane, "-T", "");
    await expect.poll(() => status.agents()).toMatchObject([{ pane: "%0" }]);
  });

  it("gives each of two servers its own bar, though both have %0", async () => {
    const { box, tmux, status, send, bar } = await start();
    const other = new TestTmux(box, { name: "other", session: "ops" });
    await send("UserPromptSubmit");
    await send("Stop", {}, { server: other });
    await bar().toBe("dev ●");
    await bar(other).toBe("ops ◉");
    expect((await status.run(["status", "--plain"], { TMUX: tmux.variable })).stdout).toBe("dev ●");
    expect((await status.run(["status", "--plain"])).stdout).toBe("dev ●  ops ◉");
  });

  it("finds a server that has started again on the same socket", async () => {
    const { box, tmux, status, send, bar } = await start();
    await send("Stop");
    await bar().toBe("dev ◉");
    tmux.kill();
    await expect.poll(() => status.agents()).toEqual([]);
    const again = new TestTmux(box, { session: "again" });
    await send("Stop", {}, { server: again });
    await bar(again).toBe("again ◉");
    again.run("rename-session", "renamed");
    await bar(again).toBe("renamed ◉");
  });
});

describe("the user's tmux", () => {
  it.each(["#{@agent_status}", `#(${process.execPath} ${AGENT_STATUS})`])(
    "shows odd names as typed through %s",
    async (format) => {
      const { box, tmux, send } = await start();
      const names = [`#(touch ${box.dir}/x)`, "a#[bg=red]b", "é;#"];
      for (const name of names) await send("UserPromptSubmit", {}, { pane: tmux.newSession(name) });
      tmux.run("set", "-g", "status-interval", "1");
      tmux.showOnlyBar(format);
      const client = await tmux.attach();
      const typed = tmux
        .run("list-sessions", "-F", "#{session_name}")
        .split("\n")
        .filter((name) => name !== "dev");
      await expect.poll(() => client.bar()).toBe(typed.map((name) => `${name} ●`).join("  "));
      expect(typed[0]).toBe(names[0]);
      expect(existsSync(join(box.dir, "x"))).toBe(false);
    },
  );

  it("keeps focus, zoom and hooks as they are, and leaves nothing behind when it stops", async () => {
    const { box, tmux, daemon, send, bar } = await start();
    box.configure({ status: { bell: true, message: true } });
    const hidden = tmux.run("split-window", "-dP", "-F", "#{pane_id}");
    tmux.run("resize-pane", "-Z", "-t", "%0", ";", "set-hook", "-g", "session-renamed", "set -g @mine yes");
    const client = await tmux.attach();
    const view = () =>
      tmux.run("list-clients", "-F", "#{pane_id} #{window_zoomed_flag} #{pane_in_mode} #{session_attached}");
    const settings = () => ["-g", "-gw", "-w", "-p"].map((scope) => tmux.run("show", "-H", scope, "-t", hidden));
    const [viewBefore, settingsBefore] = [view(), settings()];

    await send("PermissionRequest", {}, { pane: hidden, bridge: "codex" });
    await expect.poll(() => client.bar()).toBe("codex in dev needs permission");
    await expect.poll(() => client.terminal.format("#{window_bell_flag}")).toBe("1");
    expect(view()).toBe(viewBefore);
    daemon.kill("SIGTERM");
    await bar().toBe("");
    expect(settings()).toEqual(settingsBefore);
  });

  it("alerts once for an agent out of sight, and not for one in view", async () => {
    const { box, tmux, status, send } = await start();
    const log = join(box.dir, "alerts");
    box.configure({ status: { command: `echo "$AGENT_STATUS_SESSION $AGENT_STATUS_REASON" >> ${log}` } });
    const pane = tmux.newSession("$(echo ran)");
    await tmux.attach();
    await send("PermissionRequest");
    await send("Stop", {}, { pane });
    await until(() => existsSync(log));
    const before = await status.agents();
    await send("Notification", { notification_type: "idle_prompt" }, { pane });
    expect(await status.agents()).toEqual(before);
    await send("StopFailure", {}, { pane: tmux.newWindow() });
    await expect.poll(() => readFileSync(log, "utf8")).toMatch(/^\\?\$\(echo ran\) done\ndev error\n$/);
  });

  it("starts no tmux without agents, or for an event that changes nothing", async () => {
    const box = sandbox();
    const [tmux, status, log] = [new TestTmux(box), new TestStatus(box), join(box.dir, "calls")];
    writeFileSync(join(box.dir, "tmux"), `#!/bin/sh\necho "$*" >> ${log}\nPATH=${box.env.PATH} exec tmux "$@"\n`, {
      mode: 0o755,
    });
    await status.start({ PATH: box.dir });
    await status.run(["status"]);
    expect(existsSync(log)).toBe(false);
    const client = await status.connect();
    await client.call("register", { session: "x", agent: "a", pane: "%0", tmux: tmux.variable, state: "working" });
    await until(() => readFileSync(log, "utf8").includes("end ; wait-for remora"));
    const calls = () => readFileSync(log, "utf8").trim().split("\n").length;
    const before = calls();
    await client.call("update", { state: "working" });
    await client.call("update", { state: "idle" });
    await expect.poll(() => tmux.option("@agent_status_plain")).toBe("dev ○");
    expect(calls()).toBe(before + 1);
  });
});

it("gets its agents back after it is killed: connected ones by themselves, hooked ones at their next event", async () => {
  const { tmux, status, daemon, send, bar } = await start();
  const [wrapped, forgotten] = [tmux.newSession("wrapped"), tmux.newWindow()];
  tmux.enter(wrapped, `${AGENT_STATUS} wrap -- sleep 100`);
  await send("Stop", {}, { pane: forgotten });
  await send("UserPromptSubmit");
  await bar().toBe("dev ◉●  wrapped ●");
  daemon.kill("SIGKILL");
  await bar().toBe("wrapped ●");
  expect(tmux.format("#{@agent_state}", forgotten)).toBe("");
  await send("PostToolUse", { tool_name: "Bash" });
  await bar().toBe("dev ●  wrapped ●");
  tmux.keys(wrapped, "C-c");
  await expect.poll(() => status.agents()).toMatchObject([{ agent: "claude" }]);
});
