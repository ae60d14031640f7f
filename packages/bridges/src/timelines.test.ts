// The fixtures were recorded from the real programs, against a scripted model.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { payloadSchema } from "./bridge.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { advancePi } from "./pi.ts";
import { advance, statusOf } from "./turn.ts";

/** What the user did, each with the states that followed. */
function replay(name, step) {
  const lines = [];
  let shown = "";
  for (const line of readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n")) {
    const { user_action, payload } = JSON.parse(line);
    if (user_action) {
      lines.push(`${user_action.replace(/ --(model|provider).*/, "")} →`);
      continue;
    }
    const now =
      step(payload)
        .map(({ state, reason }) => reason ?? state)
        .join("+") || "gone";
    if (now !== shown) lines.push(`${lines.pop()} ${now}`);
    shown = now;
  }
  return lines.filter((line) => !line.endsWith("→"));
}

function hooks(bridge) {
  const turns = new Map();
  return (raw) => {
    const payload = payloadSchema.parse(raw);
    const [key, signal] = [payload.session_id ?? payload["thread-id"], bridge.signal(payload)];
    if (signal) turns.set(key, advance(turns.get(key), signal));
    return [...turns.values()].filter(Boolean).map(statusOf);
  };
}

function pi() {
  let turn = { base: { state: "idle" } };
  return (event) => {
    turn = advancePi(turn, event);
    return event.type === "session_shutdown" ? [] : [turn.dialog ?? turn.base];
  };
}

it("replays an interactive Claude Code", () => {
  expect(replay("claude-interactive", hooks(claude))).toEqual([
    "type claude → idle",
    "type DO:bash → working permission",
    "key Enter → working done",
    "type DO:bash → working permission",
    "key Escape → idle",
    "type DO:bash → working permission",
    "key Enter → idle",
    "type DO:slow → working",
    "key Escape → idle",
    "type DO:sleep → working permission",
    "key Escape → idle",
    "type DO:ask → working question",
    "key Enter → working done",
    "type DO:sub → working done",
    "type DO:e500 → working error",
    "type /clear → gone idle",
    "type DO:text → working done",
    "type /exit → gone",
    "type claude → idle",
    "kill-pane → gone",
  ]);
});

it("replays a headless Claude Code", () => {
  expect(replay("claude-print", hooks(claude))).toEqual([
    "DO:write → idle working done gone",
    "DO:bash → idle working permission working done gone",
    "DO:fail → idle working done gone",
    "DO:sub → idle working done gone",
    "DO:e500 → idle working gone",
    "sdk-default-settingSources → idle working done gone",
  ]);
});

it("replays Codex, whose title thread is no agent", () => {
  expect(replay("codex-own-server", hooks(codex))).toEqual([
    "type DO:esc → idle working permission",
    "key y → working done",
    "type DO:slow → done+idle done+working",
  ]);
});

it("replays several sessions of Codex", () => {
  expect(replay("codex-shared-server", hooks(codex))).toEqual([
    "type DO:bash → idle working done",
    "type DO:esc → working permission",
    "key y → working done",
    "type DO:esc → working permission",
    "key Escape → idle",
    "type DO:slow → working",
    "key Escape → idle",
    // No hook tells of the failure. The transcript does, which the recording lacks.
    "type DO:e500 → working",
    "type DO:text → working+idle working+working working+done",
    "type DO:text → working+done+idle working+done+working working+done+done",
    "type /quit → working+done",
    "exec-trusted → working+done+idle working+done+working working+done+done working+done",
    "kill-tmux → working gone",
  ]);
});

it("replays Codex with notify alone", () => {
  expect(replay("codex-notify-only", hooks(codex))).toEqual(["untrusted-hooks → done", "tool → done+done"]);
});

it("replays Pi, with no error between retries", () => {
  expect(replay("pi-1.10.0", pi())).toEqual([
    "print → idle working done gone",
    "type pi → idle",
    "type DO:confirm → working permission",
    "key Enter → working done",
    "type DO:slow → working",
    "key Escape → idle",
    "type DO:e500 → working error",
    "type /new → gone idle",
    "type /quit → gone",
    "type pi → idle",
    "kill-pane → gone",
  ]);
});

it("replays an older Pi, which tells neither of dialogs nor of retries", () => {
  expect(replay("pi-0.74.2", pi())).toEqual([
    "print → idle working done gone",
    "type pi → idle",
    "type DO:confirm → working",
    "key Enter → done",
    "type DO:slow → working",
    "key Escape → idle",
    "type DO:e500 → working error working error working error working error",
    "type /new → gone idle",
    "type /quit → gone",
    "type pi → idle",
  ]);
});
