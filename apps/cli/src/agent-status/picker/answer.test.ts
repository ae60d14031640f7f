import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { remora } from "@remora/test-kit/commands";
import { writeFiles } from "@remora/test-kit/sandbox";
import { TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

/** A user in `%0`. In another session, a program that records its keys is reported through Claude Code's hooks. */
async function start() {
  const box = sandbox();
  const status = new TestStatus(box);
  await remora(box, ["setup", "--yes", "tmux"]);
  const tmux = new TestTmux(box, { config: null });
  await status.start();
  const client = await tmux.attach();
  const pane = tmux.newSession("api");
  writeFiles(box.dir, { "agent.sh": "stty -icanon -icrnl; : >keys; echo $$ >pid; exec cat >keys" });
  tmux.enter(pane, "sh agent.sh");
  const read = (name) => (existsSync(join(box.dir, name)) ? readFileSync(join(box.dir, name), "utf8") : "");
  const pid = Number(await until(() => read("pid")));
  const transcript_path = join(box.home, ".claude/projects/p/s.jsonl");
  const hook = (hook_event_name, fields = {}, env = {}) =>
    status.hook(
      "claude",
      { session_id: "s", transcript_path, hook_event_name, ...fields },
      { TMUX: tmux.variable, TMUX_PANE: pane, CLAUDE_PID: `${pid}`, ...env },
    );
  const requests = async () =>
    (await status.call("requests", { agent_ids: (await status.agents()).map(({ agent_id }) => agent_id) })).requests;
  const ask = async (command, fields = {}, env = {}) => {
    await hook("PermissionRequest", { tool_name: "Bash", tool_input: { command }, ...fields }, env);
    return (await requests())[0];
  };
  const answer = ({ agent_id, request_id }, key) => status.call("answer", { agent_id, request_id, key });
  const sees = (text) => expect.poll(() => client.screen()).toMatch(text);
  return { box, tmux, status, client, pane, pid, hook, requests, ask, answer, sees, keys: () => read("keys") };
}

it("shows a request as text, passes keys to it alone, and keeps it nowhere else", async () => {
  const { box, tmux, status, client, hook, ask, sees, keys } = await start();
  await ask(`deploy #(id) #[fg=red] \x1b[2J \u202e\n${"x".repeat(200)}END`);
  client.keys("C-b", "A");
  await sees(/▌ Bash: deploy #\(id\) #\[fg=red\] \\x1b\[2J \\u202e.*xEND.*a answer/s);
  const stored = readdirSync(box.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  expect([...stored, tmux.run("show", "-g"), (await status.run(["list", "--json"])).stdout].join()).not.toContain(
    "deploy #",
  );

  client.keys("a");
  await sees("Your keys go to this pane");
  client.keys("q", "\\;", "é", "Space", "'", "C-z", "Down", "Enter");
  await expect.poll(keys).toBe("q;é '\x1b[B\r");
  await sees(/Your keys go to this pane.*q;é '/s);

  await hook("PostToolUse", { tool_name: "Bash" });
  await ask("rm -r everything");
  client.keys("y", "a", "1", "q");
  await sees(/rm -r everything.*It has moved on\. No more keys are sent/s);
  client.keys("Escape");
  await sees("a answer");
  client.keys("a", "2");
  await expect.poll(keys).toBe("q;é '\x1b[B\r2");
});

it("sends nothing to a request that has closed", async () => {
  const { box, pid, hook, requests, ask, answer, keys } = await start();
  const hint = (status) => writeFiles(box.home, { [`.claude/sessions/${pid}.json`]: JSON.stringify({ status }) });
  const ways = [
    () => hook("Stop"),
    () => hook("Interrupt"),
    () => hook("SessionEnd"),
    () => hook("PostToolUse", { tool_name: "Bash" }).then(() => ask("ls")),
    () => ask("ls", { agent_id: "subagent" }),
    async () => {
      hint("waiting");
      await answer((await requests())[0], "1");
      hint("busy");
    },
  ];
  for (const moveOn of ways) {
    await hook("SessionStart");
    await hook("UserPromptSubmit");
    const request = await ask("ls");
    await moveOn();
    await expect(answer(request, "y")).rejects.toThrow("It has moved on");
  }
  await answer(await ask("ls"), "2");
  await expect.poll(keys).toBe("12");
});

it("allows a paste only while the agent's own prompt would get it", async () => {
  const { tmux, status, pane, hook, ask } = await start();
  const { agent_id } = await ask("ls");
  const check = () => status.call("check_paste", { agent_id }).catch(({ message }) => message);
  expect(await check()).toContain("asking for permission");
  await hook("Stop");
  expect(await check()).toEqual({});
  tmux.keys(pane, "C-z");
  await expect.poll(check).toContain("It is suspended");
});

it("says that a stop was not checked, until one is", async () => {
  const { status, client, hook, sees } = await start();
  await hook("UserPromptSubmit");
  await hook("Stop");
  const tell = (news) => status.call("feedback", { agent: "claude", key: "s", stop: "let_go", ...news });
  await tell({ unchecked: true });
  client.keys("C-b", "A");
  await sees("done, not checked");
  await tell({ unchecked: false, breaks: 2 });
  await sees("done, 2 broken");
});

it("takes one choice at a time while several dialogs are open", async () => {
  const { ask, answer, keys } = await start();
  await ask("first");
  const request = await ask("second", { agent_id: "subagent" });
  expect(request.text).toMatch(/^2 requests.*\nBash: first\nBash: second$/);
  await answer(request, "Down");
  await answer(request, "Enter");
  await expect(answer(request, "Enter")).rejects.toThrow("It has moved on");
  await expect.poll(keys).toBe("\x1b[B\r");
});

it("sends nothing that tmux or another program would get", async () => {
  const { tmux, pane, pid, ask, answer, keys } = await start();
  const request = await ask("ls");
  for (const [on, off, reason] of [
    ["copy-mode", "copy-mode -q", "copy mode"],
    ["select-pane -d", "select-pane -e", "no input"],
  ]) {
    tmux.run(...on.split(" "), "-t", pane);
    await expect(answer(request, "y")).rejects.toThrow(reason);
    tmux.run(...off.split(" "), "-t", pane);
  }
  tmux.run("set", "-w", "-t", pane, "synchronize-panes", "on");
  await expect(answer(request, "y")).rejects.toThrow("synchronize-panes");
  tmux.run("set", "-wu", "-t", pane, "synchronize-panes");
  for (const key of ["C-c", "\x03", "ls", ""]) await expect(answer(request, key)).rejects.toThrow(/key/);
  await answer(request, "1");
  await expect.poll(keys).toBe("1");

  process.kill(pid, "SIGSTOP");
  await expect.poll(() => tmux.format("#{pane_current_command}", pane)).toBe("sh");
  await expect(answer(request, "Z")).rejects.toThrow("Another program");
  process.kill(pid, "SIGKILL");
  await expect(answer(request, "Z")).rejects.toThrow(/Another program|moved on/);
  expect(tmux.capture(pane)).not.toContain("Z");
});

it("sends nothing to a pane that has the agent's pane id but not the agent", async () => {
  const { tmux, ask, answer } = await start();
  const other = tmux.newSession("other");
  tmux.enter(other, "cat");
  await expect.poll(() => tmux.format("#{pane_current_command}", other)).toBe("cat");
  await expect(answer(await ask("ls", {}, { TMUX_PANE: other }), "y")).rejects.toThrow("Another program");
});

it("answers a connected agent that names its process", async () => {
  const { tmux, status, pane, pid, requests, answer, keys } = await start();
  const wire = await status.connect();
  const asking = { state: "waiting", reason: "question", request: { text: "Why? ".repeat(1000) } };
  const identity = { session: "-", agent: "pi", tmux: tmux.variable, pane };
  await wire.call("register", { ...identity, ...asking });
  await expect(answer((await requests())[0], "y")).rejects.toThrow("not known");
  await wire.call("register", { ...identity, ...asking, pid });
  const [request] = await requests();
  expect(request.text).toHaveLength(2000);
  await answer(request, "1");
  await wire.call("update", asking);
  await expect(answer(request, "y")).rejects.toThrow("It has moved on");
  await wire.call("update", { state: "working" });
  expect(await requests()).toEqual([]);
  await expect.poll(keys).toBe("1");
});
