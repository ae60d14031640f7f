import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { selectorOf } from "@remora/client";
import { type AgentState, decodeUserText, errorMessage, type Note, RemoraError } from "@remora/protocol";
import { agentStateSchema } from "@remora/protocol/internal";
import { plural, print, printJson, printTable, warn } from "../../output.ts";
import { describeMessage, printSection, search } from "./browse.ts";
import { asWord, type CommonOptions, fromHere, type Host, maybeAgent, withHost } from "./with-host.ts";

const STATE_FILE = "state.jsonl";
/** Well under the limit of one line on the wire. */
const MAX_BATCH_CHARACTERS = 2_000_000;

export function inbox(selector: string | undefined, options: CommonOptions & { clear?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    if (options.clear) {
      const result = await host.request("agent.clear_inbox", maybeAgent(host, selector));
      return options.json ? printJson(result) : print(`Cleared ${plural(result.cleared, "message")}.`);
    }
    if (selector) {
      // Mail for a save that was only just made, or made while no host ran, must be there.
      await host.request("swarm.index", {});
      const result = await host.request("agent.get_inbox", { agent_id: fromHere(host, selector) });
      return options.json ? printJson(result) : print(result.messages.map(describeMessage).join("\n") || "No mail.");
    }
    const inboxes = await Promise.all(
      (await search(host, "", true)).map(async (agent) => {
        const { messages } = await host.request("agent.get_inbox", { agent_id: agent.id });
        return { agent, messages: messages.filter(({ read }) => !read) };
      }),
    );
    if (options.json) return printJson({ inboxes });
    if (inboxes.length === 0) print("No unread mail.");
    for (const { agent, messages } of inboxes) printSection(selectorOf(agent), messages.map(describeMessage));
  });
}

export function send(selector: string, message: string, options: CommonOptions & { from?: string }): Promise<void> {
  return withHost(options, async (host) => {
    const result = await host.request("agent.send", {
      agent_id: fromHere(host, selector),
      message,
      from: options.from,
    });
    return options.json ? printJson(result) : print(`Sent. \`remora trigger ${asWord(selector)}\` runs a turn on it.`);
  });
}

type NoteOptions = CommonOptions & { orphaned?: boolean; edit?: string; delete?: string; attach?: string };

export function note(selector: string | undefined, words: string[], options: NoteOptions): Promise<void> {
  if (options.attach && !selector)
    throw new RemoraError("usage", "--attach needs the agent that the note is to go to.");
  if (options.edit && !selector) throw new RemoraError("usage", "--edit needs the note's new text after its id.");
  return withHost(options, async (host) => {
    if (options.delete) {
      const result = await host.request("note.delete", { note_id: options.delete });
      return options.json ? printJson(result) : print(`Deleted ${options.delete}.`);
    }
    const written = await writeNote(host, selector, words, options);
    if (written) return options.json ? printJson(written) : print(`Note ${written.id} is on ${written.selector}.`);
    const result = await host.request("note.list", { ...maybeAgent(host, selector), orphaned: options.orphaned });
    if (options.json) return printJson(result);
    if (result.notes.length === 0) print("No notes.");
    printTable(result.notes.map(({ id, selector, author, text }) => [id, selector, author, text]));
  });
}

function writeNote(
  host: Host,
  selector: string | undefined,
  words: string[],
  options: NoteOptions,
): Promise<Note> | undefined {
  // With --edit there is no agent, so every argument is text.
  if (options.edit)
    return host.request("note.edit", { note_id: options.edit, text: [selector ?? "", ...words].join(" ") });
  if (!selector) return undefined;
  const agent_id = fromHere(host, selector);
  if (options.attach) return host.request("note.attach", { note_id: options.attach, agent_id });
  return words.length > 0 ? host.request("note.add", { agent_id, text: words.join(" ") }) : undefined;
}

export function exportState(file = STATE_FILE, options: CommonOptions): Promise<void> {
  return withHost(options, async (host) => {
    const lines: string[] = [];
    for (let total = 1; lines.length < total; ) {
      const page = await host.request("swarm.export", { limit: 500, offset: lines.length });
      lines.push(...page.states.map((state) => `${JSON.stringify(state)}\n`));
      total = page.total;
    }
    if (file === "-") return void process.stdout.write(lines.join(""));
    writeStates(file, lines.join(""));
    return options.json
      ? printJson({ file, agents: lines.length })
      : print(`Wrote the state of ${plural(lines.length, "agent")} to ${file}.`);
  });
}

/** An earlier export stays whole if this one fails. */
function writeStates(file: string, text: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, text, { mode: 0o600 });
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    const cause = errorMessage(error).replace(/, \w+ '.*/s, "");
    throw new RemoraError(
      "write_failed",
      `Cannot write ${file} (${cause}). Name a file in a folder that you can write.`,
    );
  }
}

export async function importState(file = STATE_FILE, options: CommonOptions): Promise<void> {
  if (file !== "-" && !existsSync(file))
    throw new RemoraError("bad_state_file", `There is no file ${file}. \`remora export\` writes one.`);
  const batches = readStates(file, file === "-" ? await buffer(process.stdin) : readFileSync(file));
  await withHost(options, async (host) => {
    const results = [];
    for (const states of batches) results.push(await host.request("swarm.import", { states }));
    const imported = results.reduce((sum, result) => sum + result.imported, 0);
    const unmatched = results.flatMap((result) => result.unmatched);
    if (options.json) return printJson({ imported, unmatched });
    print(`Imported the state of ${plural(imported, "agent")}.`);
    for (const selector of unmatched)
      warn(`There is no ${selector} here. Any notes of it are under \`remora note --orphaned\`.`);
  });
}

/** The whole file is checked before any of it is imported. */
function readStates(file: string, bytes: Buffer): AgentState[][] {
  const batches: AgentState[][] = [];
  let size = Infinity;
  for (const [index, line] of decodeUserText(bytes).split("\n").entries()) {
    if (line.trim() === "") continue;
    const fail = (problem: string): Error =>
      new RemoraError("bad_state_file", `${file}:${index + 1}: ${problem}. Nothing was imported.`);
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch (error) {
      throw fail(`expected one JSON object on each line (${errorMessage(error)})`);
    }
    const parsed = agentStateSchema.safeParse(json);
    if (!parsed.success)
      throw fail(
        parsed.error.issues
          .slice(0, 3)
          .map(({ path, message }) => `${path.join(".")}: ${message}`)
          .join("; "),
      );
    if (line.length > 5 * MAX_BATCH_CHARACTERS)
      throw fail("one agent's state is over the limit of 10 million characters");
    size += line.length;
    if (size > MAX_BATCH_CHARACTERS) {
      batches.push([]);
      size = line.length;
    }
    batches.at(-1)?.push(parsed.data);
  }
  return batches;
}
