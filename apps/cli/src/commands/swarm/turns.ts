import { selectorOf } from "@remora/client";
import { RemoraError, type TurnEvent, type TurnResult } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { plural, print, printJson, warn } from "../../output.ts";
import { printApplied, printDiff, printVerdict } from "./review.ts";
import { asWord, type CommonOptions, fromHere, type Host, maybeAgent, withHost } from "./with-host.ts";

type TurnOptions = CommonOptions & { accept?: boolean };

export function chat(selector: string, message: string, options: TurnOptions): Promise<void> {
  return converse(selector, options, (host, agent_id, signal) =>
    host.request("agent.chat", { agent_id, message }, signal),
  );
}

export function trigger(selector: string, options: TurnOptions): Promise<void> {
  return converse(selector, options, (host, agent_id, signal) => host.request("agent.trigger", { agent_id }, signal));
}

export function ripple(
  selector: string | undefined,
  options: TurnOptions & { dryRun?: boolean; yes?: boolean; message?: string; into?: string },
): Promise<void> {
  return withHost(options, async (host) => {
    // The save that the user has in mind may be only milliseconds old.
    await host.request("swarm.sync", {});
    const scope = { ...maybeAgent(host, selector), proposal_id: options.into };
    const plan = await host.request("ripple.plan", { ...scope, look_further: true });
    const { turns, mechanical = 0 } = plan;
    if (options.json && options.dryRun) return printJson(plan);
    const say = options.json ? warn : print;
    for (const { agent, line, summary, certain } of plan.callers)
      say(`${agent.file_path}:${line}: ${agent.qualified_name}: ${summary}${certain ? "" : " (not certain)"}`);
    for (const { path, reason } of plan.unchecked ?? []) warn(`Not checked: ${path}: ${reason}`);
    const fixes = mechanical === 1 ? "1 fix needs" : `${mechanical} fixes need`;
    if (mechanical > 0) say(`${fixes} no model.${turns === 0 ? " That leaves no turn to take." : ""}`);
    if (turns > 0)
      say(`${mechanical > 0 ? "The rest" : "This"} takes ${plural(turns, "turn")}, and more if they send messages.`);
    else if (mechanical === 0) say("Found no caller that a change has broken.");
    if (options.dryRun || (turns + mechanical === 0 && !options.json)) return;
    if (plan.turns > 0 && !options.yes && process.stdin.isTTY && process.stdout.isTTY) {
      const { confirm } = await import("@clack/prompts");
      if ((await confirm({ message: "Run them?" })) !== true) throw new RemoraError("cancelled", "Cancelled");
    }
    const result = await cancellable((signal) =>
      host.request("ripple.run", { ...scope, message: options.message }, signal),
    );
    if (!options.json && result.output) print(result.output);
    await conclude(host, result, options);
  });
}

async function converse(
  selector: string,
  options: TurnOptions,
  run: (host: Host, agentId: string, signal: AbortSignal) => Promise<TurnResult>,
): Promise<void> {
  let ownId: string | undefined;
  let speaker: string | undefined;
  let isLineOpen = false;
  const endLine = (): void => {
    if (isLineOpen) print();
    isLineOpen = false;
  };
  const show = (agentId: string, event: TurnEvent): void => {
    if (event.type === "text" && !options.json) {
      if (speaker !== agentId) endLine();
      speaker = agentId;
      process.stdout.write(printable(event.text));
      isLineOpen = !event.text.endsWith("\n");
    } else if (event.type === "notice" || (event.type === "tool_result" && !options.json)) {
      endLine();
      warn(
        event.type === "notice"
          ? event.message
          : `[${event.name}${event.is_error ? `: ${event.content.split("\n")[0]}` : ""}]`,
      );
    }
  };
  await withHost(
    options,
    async (host) => {
      const agent = await host.request("agent.select", { agent_id: fromHere(host, selector) });
      ownId = agent.id;
      const result = await cancellable((signal) => run(host, agent.id, signal)).finally(endLine);
      if (result.question && !options.json) {
        print(`It asks: ${result.question}`);
        // If the question is that of an agent which this one woke, a notice names that agent.
        if (result.output.includes(result.question)) print(`Answer with: remora chat ${asWord(selectorOf(agent))} "…"`);
      }
      await conclude(host, result, options);
    },
    { "agent.stream": ({ agent_id, origin_id, event }) => origin_id === ownId && show(agent_id, event) },
  );
}

async function conclude(host: Host, result: TurnResult, { json, accept }: TurnOptions): Promise<void> {
  const { proposal_id } = result;
  if (!json) {
    for (const notice of result.notices) warn(notice);
    if (proposal_id) printDiff(await host.request("proposal.get", { proposal_id }));
    else printVerdict("Still broken", result);
  }
  if (!proposal_id || !accept) {
    if (json) printJson(result);
    else if (proposal_id) {
      if (result.broken?.length) print(`Add the fixes with: remora ripple --into ${proposal_id}`);
      print(`Apply it with: remora accept ${proposal_id}`);
    }
    return;
  }
  const applied = await host.request("proposal.accept", { proposal_id, unseen: true }).catch((error) => {
    if (json) printJson(result);
    warn(`Proposal ${proposal_id} is still pending.`);
    throw error;
  });
  if (json) printJson({ ...result, applied });
  else printApplied(applied);
}

/** Ctrl-C stops the turn in the host too, and a second one leaves at once. */
async function cancellable<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const abort = new AbortController();
  const cancel = (): void => abort.abort(new RemoraError("cancelled", "Cancelled"));
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  try {
    return await work(abort.signal);
  } finally {
    process.off("SIGINT", cancel).off("SIGTERM", cancel);
  }
}
