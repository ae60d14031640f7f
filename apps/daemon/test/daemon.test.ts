import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { reportStatus } from "@remora/rpc";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { AGENT_STATUS, AGENT_STATUS_HOOK, TestStatus } from "@remora/test-kit/status";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";

const DAEMON = join(CHECKOUT, "apps/daemon/dist/daemon.js");
const event = (name, fields = {}) => ({ session_id: "1", cwd: "/work/shop", hook_event_name: name, ...fields });

function start() {
  const box = sandbox();
  const status = new TestStatus(box);
  const spool = `${status.socket}.spool`;
  const waiting = () => readdirSync(spool).filter((name) => !name.startsWith("."));
  return { box, status, spool, waiting, log: join(box.home, ".local/state/remora/status.log") };
}

describe("methods", () => {
  it("registers, updates and unregisters, and drops an agent with its socket", async () => {
    const { status } = start();
    await status.start();
    const client = await status.connect();
    // Users' scripts leave out `jsonrpc`.
    client.send({ id: 1, method: "ping", params: {} });
    await expect.poll(() => client.received).toEqual([{ jsonrpc: "2.0", id: 1, result: { pong: "ok" } }]);
    await expect(client.call("update", { state: "idle" })).rejects.toThrow("register first");
    const { agent_id } = await client.call("register", { session: "dev", pane: "%1", agent: "pi" });
    expect(await status.agents()).toMatchObject([
      { agent_id, session: "dev", pane: "%1", state: "idle", reason: null },
    ]);
    client.send({ method: "update", params: { state: "waiting", reason: "question" } });
    await expect.poll(() => status.states()).toEqual(["waiting question"]);
    await expect(client.call("update", { state: "asleep" })).rejects.toMatchObject({ code: -32602 });
    client.send({ method: "unregister", params: {} });
    await expect.poll(() => status.states()).toEqual([]);
    client.send({ method: "register", params: { session: "dev", agent: "pi" } });
    client.send({ method: "update", params: { state: "working" } });
    await expect.poll(() => status.states()).toEqual(["working"]);
    client.socket.destroy();
    await expect.poll(() => status.states()).toEqual([]);
  });

  it("finds a lease by its key, else by its pane, and ends it with its process", async () => {
    const { box, status } = start();
    await status.start();
    const upsert = async (fields) => (await status.call("upsert", { session: "dev", agent: "a", ...fields })).agent_id;
    expect(await upsert({ key: "k", pane: "%1", state: "working" })).toBe(await upsert({ key: "k", pane: "%2" }));
    expect(await upsert({ pane: "%2" })).toBe(await upsert({ pane: "%2" }));
    const child = spawn("sleep", ["100"]);
    box.defer(() => child.kill());
    await upsert({ pane: "%3", pid: child.pid });
    expect(await status.states()).toEqual(["working", "idle", "idle"]);
    child.kill("SIGKILL");
    await expect.poll(() => status.states()).toEqual(["working", "idle"]);
  });

  it("pins a lease that a later upsert pins", async () => {
    const { box, status } = start();
    await status.start();
    const child = spawn("sleep", ["100"]);
    box.defer(() => child.kill());
    await status.call("upsert", { session: "dev", agent: "kept", pid: child.pid });
    await status.call("upsert", { session: "dev", agent: "kept", pinned: true });
    await status.call("upsert", { session: "dev", agent: "other", pid: child.pid });
    child.kill("SIGKILL");
    await expect.poll(() => status.agents()).toMatchObject([{ agent: "kept" }]);
  });

  it("serves others while one client has stopped reading, and then gives that one the latest", async () => {
    const { status } = start();
    await status.start();
    const [slow, flooding, quick] = [await status.connect(), await status.connect(), await status.connect()];
    await Promise.all(
      Array.from({ length: 200 }, (_, pane) => quick.call("upsert", { session: "s", agent: "a", pane: `%${pane}` })),
    );
    await slow.call("subscribe");
    slow.socket.pause();
    flooding.socket.pause().write('{"id":1,"method":"status"}\n'.repeat(2000));
    await quick.call("register", { session: "a", agent: "last" });
    for (let round = 0; round < 300; round++) await quick.call("update", { state: round % 2 ? "idle" : "working" });
    await quick.call("update", { state: "waiting" });
    slow.socket.resume();
    await expect.poll(() => slow.received.at(-1).params?.sessions[0].agents[0].state).toBe("waiting");
    expect(slow.received.length).toBeLessThan(100);
    await once(flooding.socket.resume(), "close").catch(() => {});
    expect(flooding.received.length).toBeLessThan(2000);
  });

  it("logs malformed requests within bounds, and carries on", async () => {
    const { box, status, log } = start();
    writeFiles(box.home, { ".local/state/remora/status.log": "old\n".repeat(70_000) });
    await status.start();
    const client = await status.connect();
    client.socket.write("{not json\n".repeat(5000));
    expect(await client.call("ping")).toEqual({ pong: "ok" });
    expect(client.received[0].error.code).toBe(-32700);
    expect(readFileSync(log, "utf8")).toMatch(/^\S+ The line is not JSON/);
    expect(readFileSync(log, "utf8").split("\n").length).toBeLessThan(1000);
    expect(readdirSync(dirname(log))).toEqual(["status.log", "status.log.1"]);
  });

  it("reads changed settings, however they were saved, and survives broken ones", async () => {
    const { box, status } = start();
    await status.run(["register", "--session", "dev", "--agent", "a"]);
    writeFiles(box.home, {
      ".config/remora/remora.yaml": "\uFEFF# mine\r\nstatus:\r\n  counts: yes\r\n  colours:\r\n    idle: 240\r\n",
    });
    expect((await status.run([])).stdout).toBe("dev #[fg=colour240]○1#[fg=default]");
    writeFiles(box.home, { ".config/remora/remora.yaml": "status:\n  colours: { idle: 'red]#(x)' }\n" });
    expect((await status.run([])).stdout).toBe("dev #[fg=colour244]○#[fg=default]");
    expect((await status.call("daemon.info")).notices).toEqual([
      expect.stringContaining("remora.yaml:2: status.colours"),
    ]);
  });
});

describe("the socket", () => {
  it("is private, and twenty daemons that meet a stale one leave one running", async () => {
    const { box, status } = start();
    const first = await status.start();
    expect([statSync(status.socket).mode & 0o777, statSync(dirname(status.socket)).mode & 0o777]).toEqual([
      0o600, 0o700,
    ]);
    expect(await status.run(["daemon"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("already running"),
    });
    first.kill("SIGKILL");
    await once(first, "exit");
    const rivals = Array.from({ length: 20 }, () =>
      spawn(process.execPath, [DAEMON], { env: box.env, stdio: "ignore" }),
    );
    await expect.poll(() => rivals.filter(({ exitCode }) => exitCode === 0), { timeout: 80_000 }).toHaveLength(19);
    expect((await status.call("daemon.info")).pid).toBe(rivals.find(({ exitCode }) => exitCode === null).pid);
  });

  it("ends the daemon when it is deleted", async () => {
    const { box, status } = start();
    const daemon = await status.start();
    rmSync(box.home, { recursive: true });
    expect(await once(daemon, "exit")).toEqual([0, null]);
    expect(existsSync(box.home)).toBe(false);
  });

  it("works from a home whose path is too long for a socket", async () => {
    const { box, status } = start();
    const env = { HOME: join(box.dir, "a long path with é ".repeat(8)) };
    mkdirSync(env.HOME);
    box.defer(() => status.run(["stop"], env));
    await status.hook("claude", event("Stop"), env);
    await expect.poll(async () => (await status.run([], env)).stdout).toBe("shop #[fg=yellow]◉#[fg=default]");
  });

  it("is refused in a folder of another user's, which only root can make", async () => {
    const { box, status } = start();
    const folder = join(box.dir, "theirs");
    mkdirSync(folder, { mode: 0o555 });
    const isRoot = process.getuid() === 0;
    if (isRoot) chownSync(folder, 54_321, 54_321);
    const outcome = await status.run(["daemon", "--socket", join(folder, "s.sock")]);
    expect(outcome).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(isRoot ? "belongs to another user" : "Cannot listen"),
    });
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("the hook", () => {
  it("starts the daemon, prints nothing and leaves no payload", async () => {
    const { status, spool, waiting } = start();
    expect(await status.hook("claude", event("UserPromptSubmit", { prompt: "secret" }))).toMatchObject({
      stdout: "",
      stderr: "",
    });
    await expect.poll(() => status.states()).toEqual(["working"]);
    expect(waiting()).toEqual([]);
    expect(statSync(spool).mode & 0o777).toBe(0o700);
    process.kill((await status.call("daemon.info")).pid, "SIGKILL");
    await until(() =>
      status.call("ping").then(
        () => false,
        () => true,
      ),
    );
    await status.hook("claude", event("Stop"));
    await expect.poll(() => status.states()).toEqual(["waiting done"]);
  });

  it("keeps order and loses nothing while the daemon hangs, and `status` gives up silently", async () => {
    const { status } = start();
    const daemon = await status.start();
    daemon.kill("SIGSTOP");
    const session = async (session_id) => {
      for (const name of ["SessionStart", "UserPromptSubmit", "Stop", "UserPromptSubmit", "PermissionRequest"]) {
        await status.hook("claude", event(name, { session_id }));
      }
    };
    await Promise.all(Array.from({ length: 12 }, (_, index) => session(`s${index}`)));
    expect(await status.run(["status"])).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    daemon.kill("SIGCONT");
    expect(await status.states()).toEqual(Array(12).fill("waiting permission"));
  });

  it("bounds the spool in age and an event in bytes, reads a huge event, and never drops the newest", async () => {
    const { status, spool, waiting } = start();
    const daemon = await status.start();
    daemon.kill("SIGSTOP");
    await status.hook("claude", event("PermissionRequest", { tool_name: "Write", tool_input: "é".repeat(5_000_000) }));
    expect(statSync(join(spool, waiting()[0])).size).toBeLessThanOrEqual(2 * 1024 * 1024);
    writeFiles(spool, Object.fromEntries(Array.from({ length: 515 }, (_, index) => [2_000_000 + index, "\n.end\n"])));
    utimesSync(join(spool, "2000000"), 0, 0);
    await status.hook("claude", event("UserPromptSubmit", { session_id: "2" }));
    expect(waiting()).toHaveLength(516);
    expect(waiting()).not.toContain("2000000");
    daemon.kill("SIGCONT");
    expect(await status.states()).toEqual(["waiting permission", "working"]);
    expect(waiting()).toEqual([]);
  });

  it("starts one daemon for a burst from many panes, and leaves each agent in its last state", async () => {
    const { box, status } = start();
    const hook = join(box.dir, "bin/agent-status-hook");
    const launcher = `#!/bin/sh\necho >>${box.dir}/starts\nexec ${AGENT_STATUS} "$@"\n`;
    writeFiles(box.dir, { "bin/agent-status-hook": readFileSync(AGENT_STATUS_HOOK), "bin/agent-status": launcher });
    for (const program of [hook, join(box.dir, "bin/agent-status")]) chmodSync(program, 0o755);
    const burst = `for pane in $(seq 30); do (
      for name in $(yes UserPromptSubmit | head -n 20) Stop; do
        echo '{"session_id":"'$pane'","hook_event_name":"'$name'"}' | CLAUDE_PID=${process.pid} ${hook} claude
      done ) & done; wait`;
    await once(spawn("sh", ["-c", burst], { env: box.env, stdio: "ignore" }), "exit");
    await expect.poll(() => status.states()).toEqual(Array(30).fill("waiting done"));
    expect(readFileSync(join(box.dir, "starts"), "utf8")).toBe("\n");
  });

  it("exits 0 on any input and in any environment, and logs no payload", async () => {
    const { box, status, log, waiting } = start();
    await status.start();
    const outcomes = [
      await status.hook("claude", '{"key": "sk-secret'),
      await status.hook("claude", ""),
      await status.hook("claude", "[1]"),
      await status.hook("nobody", event("Stop")),
      await status.hook("claude", event("Stop"), { AXIOM_TASK_ID: "t1" }),
      await status.hook("claude", "x".repeat(1_000_000), { HOME: join(box.home, ".gitconfig"), PATH: "" }),
    ];
    expect(outcomes.map(({ exitCode, stdout, stderr }) => `${exitCode}${stdout}${stderr}`)).toEqual(Array(6).fill("0"));
    expect([await status.agents(), waiting()]).toEqual([[], []]);
    expect(readFileSync(log, "utf8")).toMatch(/is not JSON.*There is no bridge "nobody"/s);
    expect(readFileSync(log, "utf8")).not.toContain("sk-secret");
  });
});

describe("the command", () => {
  it("prints and starts nothing with no daemon", async () => {
    const { box, status } = start();
    expect(await status.run([])).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    expect((await status.run(["list", "--json"])).stdout).toBe('{"sessions":[]}\n');
    expect(await status.run(["notify", '{"type":"other"}'])).toMatchObject({ exitCode: 0, stdout: "" });
    expect((await status.run(["update", "--id", "x", "--state", "idle"])).exitCode).toBe(1);
    expect((await status.run(["notify", "{"])).exitCode).toBe(2);
    expect((await status.run(["lsit"])).exitCode).toBe(2);
    expect(readdirSync(box.home)).toEqual([".gitconfig"]);
  });

  it("makes, changes, lists and ends a lease", async () => {
    const { status } = start();
    const id = (
      await status.run(["register", "--session", "dev\x1b[2J", "--pane", "%1", "--agent", "ci"])
    ).stdout.trim();
    await status.run(["update", "--id", id, "--state", "waiting", "--reason", "error"]);
    expect((await status.run(["list"])).stdout).toMatch(/dev\\x1b\[2J +%1 +ci +waiting +error +\d+s/);
    expect((await status.run(["update", "--id", id, "--state", "busy"])).exitCode).toBe(2);
    expect((await status.run(["unregister", "--id", id])).exitCode).toBe(0);
    expect(await status.run(["unregister", "--id", id])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("No agent"),
    });
  });

  it("takes an empty pane, as $TMUX_PANE gives outside tmux, for none", async () => {
    const { status } = start();
    await status.run(["register", "--session", "ops", "--pane", "", "--agent", "deploy"]);
    await (await status.connect()).call("register", { session: "ops", pane: "", agent: "script" });
    expect(await status.agents()).toMatchObject([{ pane: null }, { pane: null }]);
  });

  it("takes Codex's notify, but not for its title thread", async () => {
    const { status } = start();
    const notify = (id, message) =>
      status.run([
        "notify",
        JSON.stringify({ type: "agent-turn-complete", "thread-id": id, "input-messages": [message] }),
      ]);
    await notify("1", "fix it");
    await notify("2", "Generate a concise, single-line task title of at most 36 characters");
    expect(await status.agents()).toMatchObject([{ agent: "codex", state: "waiting", reason: "done" }]);
  });

  it("wraps a program with its arguments, input, signals and exit status", async () => {
    const { box, status } = start();
    await status.start();
    const wrap = (...args) => spawn(process.execPath, [AGENT_STATUS, "wrap", "--", ...args], { env: box.env });
    const reader = wrap("sh", "-c", "read code; exit $code", "--help");
    await expect.poll(() => status.agents()).toMatchObject([{ agent: "sh", state: "working" }]);
    reader.stdin.end("7\n");
    expect(await once(reader, "exit")).toEqual([7, null]);
    const sleeper = wrap("sleep", "100");
    await expect.poll(() => status.agents()).toMatchObject([{ agent: "sleep" }]);
    sleeper.kill("SIGTERM");
    expect(await once(sleeper, "exit")).toEqual([143, null]);
    expect((await status.run(["wrap", "--", "no-such-program"])).exitCode).toBe(127);
    expect(await status.agents()).toEqual([]);
  });

  it("replaces an older daemon when that loses no agent, and otherwise says what to do", async () => {
    const { box, status } = start();
    const { version } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
    writeFiles(box.dir, {
      "old.mjs": readFileSync(DAEMON, "utf8").replace(`"${version}"`, '"0.0.0-old"'),
    });
    spawn(process.execPath, [join(box.dir, "old.mjs")], { env: box.env, stdio: "ignore" });
    const lease = await until(() => status.call("upsert", { session: "dev", agent: "a" }));
    expect((await status.run(["list"])).stderr).toMatch(/version 0.0.0-old.*agent-status stop/);
    await status.call("unregister", lease);
    expect(await status.run(["list"])).toMatchObject({ exitCode: 0, stderr: "" });
    expect((await status.call("daemon.info")).version).toBe(version);
  });
});

it("lets a reporter wait for a daemon, and shows its latest state", async () => {
  const { status } = start();
  const reporter = reportStatus({ socketPath: status.socket, agent: "task", session: "dev", state: "working" });
  reporter.update("waiting", "question");
  await status.start();
  await expect.poll(() => status.states()).toEqual(["waiting question"]);
  reporter.close();
  await expect.poll(() => status.states()).toEqual([]);
});
