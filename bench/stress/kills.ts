import assert from "node:assert/strict";
import { existsSync, readdirSync, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type ModelReply, type ModelRequest, startModelServer } from "@remora/test-kit/model-server";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { type ServedHost, serve } from "@remora/test-kit/serve";
import type { Wire } from "@remora/test-kit/wire";

/** One chat changes all of these, so that each accept writes several files. */
const CHAIN = [0, 1, 2, 3].map((n) => `chain/m${n}.py`);
const FILLERS = 60;

const chainFile = (value: number): string => `${"# padding\n".repeat(2000)}def value():\n    return ${value}\n`;
const filler = (n: number, round: number): string => `def filler${n}(a, b):\n    return a * ${round} + b\n`;

/** What the host has acknowledged. */
interface Ledger {
  mail: Map<string, string>;
  notes: Set<string>;
  chats: Set<string>;
  accepted: Set<string>;
  next: number;
}

/** Kills the host at random moments of indexing, mail, turns and accepts, and checks what the next one finds. */
export async function killRepeatedly(kills: number, seed: number): Promise<string> {
  const random = randomFrom(seed);
  const box = new Sandbox();
  try {
    const project = box.project(Object.fromEntries(CHAIN.map((path) => [path, chainFile(0)])));
    const model = await startModelServer(box, passItOn);
    box.configure({ model: { base_url: `${model.url}/v1` } });
    const ledger: Ledger = { mail: new Map(), notes: new Set(), chats: new Set(), accepted: new Set(), next: 1 };
    let [midAccept, halfApplied] = [0, 0];

    for (let round = 0; round < kills; round++) {
      const mode = round % 3;
      if (mode === 0)
        project.write(
          Object.fromEntries(Array.from({ length: FILLERS }, (_, n) => [`fill/f${n}.py`, filler(n, round)])),
        );
      const host = await serve(box, project.root, { keepsLines: false });
      // Every third host dies during its first scan, and leaves the check to the next.
      if (mode !== 0) await verify(project, host.wire, ledger);
      const work = Promise.allSettled([sendMail(host.wire, ledger, round), chatAndAccept(host.wire, ledger)]);
      await (mode === 2 ? killInAccept(project, host, 1 + Math.floor(random() * 20)) : sleep(random() * 700));
      await host.kill("SIGKILL");
      for (const outcome of await work)
        if (outcome.status === "rejected" && outcome.reason.code !== 0) throw outcome.reason;
      midAccept += Number(readdirSync(project.path("chain")).length > CHAIN.length);
      halfApplied += Number(new Set(valuesOf(project)).size > 1);
      model.requests.length = 0;
    }
    await verify(project, (await serve(box, project.root)).wire, ledger);
    const { mail, notes, chats, accepted } = ledger;
    return (
      `${kills} kills (seed ${seed}): all of ${mail.size} messages, ${notes.size} notes, ${chats.size} chats and ${accepted.size} accepts are there. ` +
      `${midAccept} kills fell inside an accept, ${halfApplied} of them between its renames.`
    );
  } finally {
    await box.dispose();
  }
}

/** Each agent of the chain takes the value and sends it to the next. */
function passItOn({ body, prompt }: ModelRequest): ModelReply {
  if (JSON.stringify(body.messages).includes('"role":"tool"')) return { text: "Set." };
  const link = Number(/You are the function value in chain\/m(\d)/.exec(prompt)?.[1]);
  const value = Math.max(...[...prompt.matchAll(/set to (\d+)/g)].map((match) => Number(match[1])));
  const rewrite = { name: "rewrite_self", input: { source: `def value():\n    return ${value}` } };
  const next = CHAIN[link + 1];
  return {
    calls: next
      ? [rewrite, { name: "send_message", input: { to: `${next}::value`, message: `set to ${value}` } }]
      : [rewrite],
  };
}

async function sendMail(wire: Wire, ledger: Ledger, round: number): Promise<void> {
  for (let n = 0; n < 40; n++, await sleep(10)) {
    const [agent_id, text] = [`fill/f${(round * 7 + n) % FILLERS}.py`, `round ${round}, number ${n}`];
    await wire.call("agent.send", { agent_id, message: text });
    ledger.mail.set(text, agent_id);
    await wire.call("note.add", { agent_id, text });
    ledger.notes.add(text);
  }
}

async function chatAndAccept(wire: Wire, ledger: Ledger): Promise<void> {
  for (;;) {
    const message = `set to ${ledger.next++}`;
    const { proposal_id, changes } = await wire.call("agent.chat", [`${CHAIN[0]}::value`, message]);
    ledger.chats.add(message);
    assert.equal(changes.length, CHAIN.length);
    await wire.call("proposal.accept", { proposal_id });
    ledger.accepted.add(proposal_id);
  }
}

/** An accept lasts milliseconds, so chance alone would seldom hit it. This fires on one of its own file events. */
function killInAccept(project: TestProject, host: ServedHost, events: number): Promise<void> {
  return new Promise((resolve) => {
    let left = events;
    const watcher = watch(project.path("chain"), () => {
      if (--left !== 0) return;
      process.kill(host.pid, "SIGKILL");
      watcher.close();
      resolve();
    });
  });
}

function valuesOf(project: TestProject): number[] {
  return CHAIN.map((path) => {
    const value = Number(/return (\d+)/.exec(project.read(path))?.[1]);
    assert.ok(project.read(path) === chainFile(value), `${path} is half written`);
    return value;
  });
}

async function verify(project: TestProject, wire: Wire, ledger: Ledger): Promise<void> {
  const { agents } = await wire.call("swarm.agents");
  assert.equal(agents.length, (CHAIN.length + (existsSync(project.path("fill")) ? FILLERS : 0)) * 2);
  for (const { status, name } of agents) assert.equal(status, "DORMANT", `${name} is ${status}`);
  const values = new Set(valuesOf(project));
  assert.equal(values.size, 1, "an accept is half applied");
  assert.equal(readdirSync(project.path("chain")).length, CHAIN.length, "drafts were left behind");

  const accepted = (await wire.call("proposal.list", { all: true })).proposals.filter(
    ({ status }: { status: string }) => status === "accepted",
  );
  assert.ok(
    values.has(Number(/\d+$/.exec(accepted[0]?.summary ?? "0")?.[0])),
    "the files are not those of the last accept",
  );
  for (const proposal_id of [...ledger.accepted].slice(-20))
    assert.equal((await wire.call("proposal.get", { proposal_id })).status, "accepted");

  const kept = { mail: new Set<string>(), notes: new Set<string>(), chats: new Set<string>() };
  for (const state of (await wire.call("swarm.export", { limit: 1000 })).states) {
    for (const { content } of state.inbox) kept.mail.add(`${state.selector} ${content.message}`);
    for (const { text } of state.notes) kept.notes.add(text);
    for (const { content } of state.chat_history) kept.chats.add(content);
  }
  for (const [text, agent] of ledger.mail)
    assert.ok(kept.mail.has(`${agent} ${text}`), `the message "${text}" is lost`);
  for (const text of ledger.notes) assert.ok(kept.notes.has(text), `the note "${text}" is lost`);
  for (const text of ledger.chats) assert.ok(kept.chats.has(text), `the chat "${text}" is lost`);
}

/** A Lehmer generator: the same numbers from 0 to 1 for the same seed. */
function randomFrom(seed: number): () => number {
  let state = (seed * 7919) % 2147483647 || 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
