// The daemon in this process, with real sockets, on a clock that the test moves.
import { existsSync } from "node:fs";
import { TestStatus } from "@remora/test-kit/status";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it, onTestFinished, vi } from "vitest";
import { startDaemon } from "../src/daemon.ts";

const MINUTE = 60_000;

async function start(idleMs) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const box = sandbox();
  const status = new TestStatus(box);
  const daemon = await startDaemon({ env: box.env, socket: undefined, idleMs, log: () => {}, version: "0.0.0" });
  box.defer(() => {
    daemon.stop();
    return daemon.stopped;
  });
  /** Moves the clock, and gives the names of the agents that are left. Fails if the daemon has ended. */
  const after = async (minutes) => {
    await vi.advanceTimersByTimeAsync(minutes * MINUTE);
    return (await status.agents()).map(({ agent }) => agent);
  };
  return { status, daemon, after };
}

it("ends a hook's lease with neither pane nor process ten minutes after its last event", async () => {
  const { status, after } = await start(undefined);
  const hook = (bridge, fields) =>
    status.call("hook", { bridge, payload: { session_id: "1", hook_event_name: "SessionStart" }, ...fields });
  await hook("claude");
  await hook("codex");
  await hook("gemini", { pid: process.pid });
  await status.call("upsert", { session: "mine", agent: "by hand" });

  expect(await after(9.9)).toEqual(["claude", "codex", "gemini", "by hand"]);
  await hook("codex");
  expect(await after(0.2)).toEqual(["codex", "gemini", "by hand"]);
  expect(await after(9.7)).toEqual(["codex", "gemini", "by hand"]);
  expect(await after(0.2)).toEqual(["gemini", "by hand"]);
});

it("stays while it has an agent, and ends when it has had none for its idle time", async () => {
  const { status, daemon, after } = await start(3 * MINUTE);
  const lease = await status.call("upsert", { session: "dev", agent: "a" });
  expect(await after(10)).toEqual(["a"]);
  await status.call("unregister", lease);
  expect(await after(2.9)).toEqual([]);
  await vi.advanceTimersByTimeAsync(0.2 * MINUTE);
  await daemon.stopped;
  expect(existsSync(status.socket)).toBe(false);
});

it("stays for a subscriber", async () => {
  const { status, after } = await start(3 * MINUTE);
  await (await status.connect()).call("subscribe");
  expect(await after(10)).toEqual([]);
});

it("stays for good with no idle time, as in the foreground", async () => {
  const { after } = await start(undefined);
  expect(await after(24 * 60)).toEqual([]);
});
