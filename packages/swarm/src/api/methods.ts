import { statSync } from "node:fs";
import type { Applied, Config } from "@remora/protocol";
import { RemoraError, type SwarmStatus } from "@remora/protocol";
import { languageOf } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { parseSelector, selectorOf } from "../analysis/model/selector.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { findAgent } from "../buffers/selector.ts";
import type { Session } from "../buffers/session.ts";
import type { Checks } from "../checks/checks.ts";
import { hear, type ListenerParts } from "../feedback/listener.ts";
import { type Save, textOnDisk } from "../feedback/own-changes.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Pruner } from "../indexing/pruner.ts";
import type { Notify } from "../notify.ts";
import type { Forecast } from "../proposals/forecast.ts";
import { jujutsuLog } from "../proposals/jujutsu.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { Reviews } from "../review/reviews.ts";
import type { AgentRunner } from "../runner/runner.ts";
import type { Scheduler } from "../runner/scheduler.ts";
import { letter } from "../store/event-table.ts";
import type { Store } from "../store/store.ts";
import { brokenBy, callersOf, heldBack } from "./breakage.ts";
import { createChatHandlers } from "./chat-methods.ts";
import { describeAgents, describeInDetail, inboxOf } from "./describe.ts";
import type { SwarmHandlers } from "./method-types.ts";
import { createNoteHandlers } from "./note-methods.ts";
import { createReviewHandlers } from "./review-methods.ts";
import { draftRipple, type Ripple } from "./ripple.ts";
import { exportStates, importStates } from "./transfer.ts";
import { unreadCallers, unseenUsersOf, unseenUsersOfChanges } from "./unseen-users.ts";

interface Parts {
  store: Store;
  checkout: Checkout;
  /** The environment of jj. */
  env: NodeJS.ProcessEnv;
  config(): Config;
  indexer: Indexer;
  scheduler: Scheduler;
  runner: AgentRunner;
  proposals: Proposals;
  forecast: Forecast;
  parser: SourceParser;
  listener: ListenerParts;
  /** When an editor last saved each file, in Unix milliseconds. */
  saves: Map<string, Save>;
  reviews: Reviews;
  notify: Notify;
  checks: Checks;
  pruner: Pruner;
}

function statusOf({ store, checkout, indexer, scheduler }: Parts): SwarmStatus {
  return {
    root: checkout.root,
    ...store.files.counts(),
    indexing: indexer.isIndexing,
    unread: store.events.totalUnread(),
    running: scheduler.size,
    proposals: store.proposals.countPending(),
  };
}

/** Each method of the protocol, for one session. They only put the swarm's parts together. */
export function createHandlers(parts: Parts, session: Session): SwarmHandlers {
  const { store, checkout, indexer, scheduler, runner, proposals, forecast } = parts;
  const find = (selector: string): Promise<CodeAgent> => findAgent(parts, session, selector);
  const idOf = async (selector: string | undefined): Promise<string | undefined> =>
    selector ? (await find(selector)).id : undefined;
  const describe = (rows: CodeAgent[]) => describeAgents(store, scheduler.status, rows);
  const run = (request: Ripple["request"]) => runner.run({ ...request, session, find, wakes: true });

  async function agentsUnder(given: string | undefined): Promise<CodeAgent[]> {
    const path = checkout.canonical(given ?? "");
    await session.caughtUp();
    if (
      path === "" ||
      (!languageOf(path) && statSync(checkout.absolute(path), { throwIfNoEntry: false })?.isDirectory())
    ) {
      await indexer.idle();
      return store.files
        .paths()
        .flatMap((each) => (path === "" || each.startsWith(`${path}/`) ? session.agentsIn(each) : []));
    }
    await indexer.open(path);
    const agents = session.agentsIn(path);
    if (agents.length === 0) throw await session.noAgents(path);
    return agents;
  }

  function checked(applied: Applied): Applied {
    parts.checks.noteApplied(applied);
    return applied;
  }

  const sourceOf = async (selector: string | undefined) => (selector ? find(selector) : undefined);

  return {
    "swarm.status": async () => statusOf(parts),
    "swarm.index": async () => {
      await indexer.scan();
      await parts.pruner.prune();
      return { ...statusOf(parts), skipped_files: store.files.skipped() };
    },
    "swarm.sync": async ({ paths }) => {
      await (paths ? indexer.sync(paths.map((path) => checkout.canonical(path))) : indexer.scan());
      return { indexed: store.flag("indexed") };
    },
    "swarm.agents": async ({ path }) => ({ agents: describe(await agentsUnder(path)) }),
    "swarm.find": async ({ query, ...page }) => {
      const { rows, total } = store.agents.find(query, page);
      return { agents: describe(rows), total };
    },
    "swarm.export": async (page) => exportStates(store, page),
    "swarm.import": async ({ states, restore }) => {
      await indexer.openUnused(states.map(({ selector }) => parseSelector(selector).path));
      await indexer.idle();
      return importStates(store, states, restore);
    },

    "agent.select": async ({ agent_id }) => {
      const agent = await find(agent_id);
      return store.db.reading(() => describeInDetail(store, scheduler.status, session, agent));
    },
    "agent.read": async ({ agent_id }) => {
      const found = await find(agent_id);
      const { agents, text } = await session.view(found.path);
      const [agent] = describe(agents.filter(({ id }) => id === found.id));
      if (!agent) throw new RemoraError("orphaned", `${selectorOf(found)} is no longer in the code.`);
      return {
        ...agent,
        source: linesIn(text, agent),
      };
    },
    "agent.callers": async ({ agent_id, look_further, ...page }) => {
      const agent = await find(agent_id);
      const found = await callersOf(parts, agent, page);
      const unread = unreadCallers(agent);
      if (!look_further) return unread.length > 0 ? { ...found, unchecked: unread } : found;
      return { ...found, unchecked: [...unread, ...heldBack(checkout), ...(await unseenUsersOf(parts, [agent]))] };
    },
    "agent.log": async ({ agent_id }) => ({ changes: await jujutsuLog(parts, (await find(agent_id)).id) }),
    "agent.get_inbox": async ({ agent_id }) => ({ messages: inboxOf(store, session, await find(agent_id)) }),
    "agent.clear_inbox": async ({ agent_id }) => {
      const id = await idOf(agent_id);
      const cleared = store.db.durably(() => store.events.clear(id));
      // A doubt that was put away is forgotten, so the next change is measured from today's signature.
      await indexer.review();
      return { cleared };
    },
    "agent.send": async ({ agent_id, message, from = "user" }) => {
      const { id } = await find(agent_id);
      const sender =
        session.agent(from) ?? (/\.\w|\/|::/.test(from) ? await find(from).catch(() => undefined) : undefined);
      return store.db.durably(() => {
        if (sender && sender.id !== id) store.memory.introduce(id, sender.id);
        const signed = sender ? { id: sender.id, name: selectorOf(sender) } : { id: from, name: from };
        return { message_id: store.events.deliver(id, letter(signed, message)) };
      });
    },
    "agent.chat": async ({ agent_id, message, range }, { signal }) => {
      const agent = await find(agent_id);
      // Read now, because the lines may move while the turn is queued.
      const selected = range && linesIn((await session.view(agent.path)).text, range);
      return run({ jobs: [{ agent, message, selected }], signal });
    },
    "agent.trigger": async ({ agent_id }, { signal }) => {
      const agent = await find(agent_id);
      // A save's mail must be there for the turn that the user starts right after it.
      await indexer.sync([agent.path]);
      return run({ jobs: [{ agent }], signal });
    },
    "agent.cancel": async ({ agent_id }) => ({ cancelled: await runner.cancel(await idOf(agent_id)) }),

    "buffer.update": async (buffer) => {
      const { agents, skipped, isPlain } = await session.update(buffer);
      return { version: buffer.version, agents: describe(agents), skipped, ...(isPlain && { plain: true }) };
    },
    "buffer.close": async ({ path }) => {
      session.forget(checkout.canonical(path));
      return {};
    },
    "buffer.changed": async ({ path: given }) => {
      const path = checkout.canonical(given);
      const text = session.bufferAgents(path) && textOnDisk(checkout, path);
      if (typeof text === "string") parts.saves.set(path, { time: Date.now(), text });
      await indexer.syncSaved(path);
      parts.checks.noteSave(path);
      return { agents_notified: checkout.isMidOperation() ? 0 : (store.files.get(path)?.notified ?? 0) };
    },
    "buffer.diagnostics": async ({ path: given, source, items }) => {
      await session.caughtUp();
      const path = checkout.canonical(given);
      for (const agent_id of session.problems.set(path, source, items, session.agentsIn(path))) {
        session.client.notify?.("agent.inbox_updated", { agent_id, count: store.events.unread(agent_id) });
      }
      return {};
    },

    "checks.run": () => parts.checks.run(),

    "feedback.hear": (event) => indexer.ahead(hear(event, parts.listener, parts.config().feedback)),

    ...createNoteHandlers(parts, session),

    "ripple.plan": async ({ agent_id, proposal_id, count_fixes, look_further }, { signal }) => {
      const source = await sourceOf(agent_id);
      const { broken, unchecked, request, leftovers } =
        count_fixes || proposal_id
          ? await draftRipple(parts, session, { source, proposal_id, signal })
          : { ...(await brokenBy(parts, source)), request: undefined, leftovers: undefined };
      const agents = describe(broken.map(({ user }) => session.agent(user.id) ?? user));
      const callers = broken.flatMap(({ user, line, column, summary, certain }, index) => {
        const agent = agents[index];
        // The client's text may have the caller elsewhere.
        return agent
          ? { agent, line: line + agent.start_line - user.startLine, column: column + 1, summary, certain }
          : [];
      });
      const turns = request?.jobs.length ?? new Set(agents.map(({ id }) => id)).size;
      const view = callers.length === 0 ? (path: string) => session.view(path) : undefined;
      const unseen = look_further && !proposal_id ? await unseenUsersOfChanges(parts, source, view) : [];
      const unread = source ? unreadCallers(source) : [];
      const left = (await leftovers?.()) ?? [];
      return {
        callers,
        turns,
        mechanical: request?.mechanical,
        unchecked: [...unread, ...unchecked, ...unseen, ...left],
      };
    },
    "ripple.run": async ({ agent_id, ...scope }, { signal }) =>
      run((await draftRipple(parts, session, { ...scope, source: await sourceOf(agent_id), signal })).request),

    ...createChatHandlers(parts, session, find),
    ...createReviewHandlers(parts, session),
    "proposal.list": async ({ all }) => ({ proposals: proposals.list(all) }),
    "proposal.get": async ({ proposal_id }) => {
      const detail = await proposals.detail(session, proposal_id);
      if (detail.status !== "pending") return detail;
      return { ...detail, ...(await forecast.report(proposals.reopen(session, proposal_id))) };
    },
    "proposal.accept": ({ proposal_id, ...options }) => proposals.accept(session, proposal_id, options).then(checked),
    "proposal.reject": ({ proposal_id, reason }) => proposals.reject(proposal_id, reason),
    "proposal.undo": ({ proposal_id }) => proposals.undo(session, proposal_id).then(checked),
  };
}

function linesIn(text: string, { start_line, end_line }: { start_line: number; end_line: number }): string {
  return text
    .split("\n")
    .slice(start_line - 1, end_line)
    .join("\n");
}
