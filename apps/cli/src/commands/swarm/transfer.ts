import { existsSync, readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { type AgentState, RemoraError } from "@remora/protocol";
import { plural, print, printJson, warn } from "../../output.ts";
import { readStates, refuseLoss, writeStates } from "./state-file.ts";
import { type CommonOptions, type Host, withHost } from "./with-host.ts";

const STATE_FILE = "state.jsonl";

interface Parts {
  chats: boolean;
  mail: boolean;
}

export function exportState(file = STATE_FILE, options: CommonOptions & Parts & { force?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    const states = await allStates(host, options);
    const text = states.map((state) => `${JSON.stringify(state)}\n`).join("");
    if (file === "-") return void process.stdout.write(text);
    if (!options.force) refuseLoss(file, states);
    writeStates(file, text);
    return options.json
      ? printJson({ file, agents: states.length })
      : print(`Wrote the state of ${plural(states.length, "agent")} to ${file}.`);
  });
}

async function allStates(host: Host, { chats, mail }: Parts): Promise<AgentState[]> {
  const { states, total } = await host.request("swarm.export", { chats, mail, limit: 500 });
  while (states.length < total) {
    const page = await host.request("swarm.export", { chats, mail, limit: 500, offset: states.length });
    // The pages have shifted, so one agent may have fallen between two of them.
    if (page.total !== total) return allStates(host, { chats, mail });
    states.push(...page.states);
  }
  return states;
}

export async function importState(file = STATE_FILE, options: CommonOptions & { restore?: boolean }): Promise<void> {
  if (file !== "-" && (!existsSync(file) || statSync(file).isDirectory()))
    throw new RemoraError("bad_state_file", `There is no file ${file}. \`remora export\` writes one.`);
  const batches = readStates(file, file === "-" ? await buffer(process.stdin) : readFileSync(file));
  await withHost(options, async (host) => {
    const results = [];
    for (const states of batches)
      results.push(await host.request("swarm.import", { states, restore: options.restore }));
    const imported = results.reduce((sum, result) => sum + result.imported, 0);
    const unmatched = results.flatMap((result) => result.unmatched);
    const left_deleted = results.reduce((sum, result) => sum + (result.left_deleted ?? 0), 0);
    if (options.json) return printJson({ imported, unmatched, ...(left_deleted > 0 && { left_deleted }) });
    print(`Imported the state of ${plural(imported, "agent")}.`);
    if (left_deleted > 0) warn(`Left out ${plural(left_deleted, "note")}, deleted since. --restore undoes that.`);
    for (const selector of unmatched)
      warn(
        `There is no ${selector} here, so its chat and mail were left out. Any notes of it are under \`remora note --orphaned\`.`,
      );
  });
}
