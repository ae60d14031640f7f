import { type Note, RemoraError } from "@remora/protocol";
import { print, printJson, printTable, warn } from "../../output.ts";
import { markedText } from "./browse.ts";
import { type CommonOptions, fromHere, type Host, maybeAgent, withHost } from "./with-host.ts";

interface NoteOptions extends CommonOptions {
  orphaned?: boolean;
  stale?: boolean;
  share?: boolean;
  unshare?: string;
  confirm?: string;
  edit?: string;
  delete?: string;
  attach?: string;
}

export function note(selector: string | undefined, words: string[], options: NoteOptions): Promise<void> {
  if (options.attach && !selector)
    throw new RemoraError("usage", "--attach needs the agent that the note is to go to.");
  if (options.edit && !selector) throw new RemoraError("usage", "--edit needs the note's new text after its id.");
  if (options.share && (!selector || (words.length === 0 && /[./:]/.test(selector))))
    throw new RemoraError("usage", "--share needs an agent and a text, or the id of a private note.");
  return withHost(options, async (host) => {
    if (options.delete) {
      const result = await host.request("note.delete", { note_id: options.delete });
      return options.json ? printJson(result) : print(`Deleted ${options.delete}.`);
    }
    const written = await writeNote(host, selector, words, options);
    if (!written) return listNotes(host, selector, options);
    if (written.warning) warn(written.warning);
    if (options.json) return printJson(written);
    print(`Note ${written.id} is on ${written.selector}.${written.file ? ` Its file is ${written.file}.` : ""}`);
  });
}

async function listNotes(host: Host, selector: string | undefined, options: NoteOptions): Promise<void> {
  // What is stale, and where a shared note is, must be true of a pull or a switch that has only just ended.
  if (!selector) await host.request("swarm.sync", {});
  const result = await host.request("note.list", { ...maybeAgent(host, selector), orphaned: options.orphaned });
  const notes = result.notes.filter(({ stale }) => stale || !options.stale);
  for (const message of result.skipped ?? []) host.warnOnce(message);
  if (options.json) return printJson({ ...result, notes });
  if (notes.length === 0) print(`No ${options.stale ? "stale " : ""}${options.orphaned ? "orphaned " : ""}notes.`);
  const unplaced = new Set(result.unplaced);
  printTable(notes.map((each) => [each.id, each.selector, each.author, markedText(each, unplaced.has(each.id))]));
}

function writeNote(
  host: Host,
  selector: string | undefined,
  words: string[],
  options: NoteOptions,
): Promise<Note & { warning?: string | undefined }> | undefined {
  if (options.confirm) return host.request("note.confirm", { note_id: options.confirm });
  if (options.unshare) return host.request("note.share", { note_id: options.unshare, shared: false });
  // With --edit there is no agent, so every argument is text.
  if (options.edit)
    return host.request("note.edit", { note_id: options.edit, text: [selector ?? "", ...words].join(" ") });
  if (!selector) return undefined;
  const agent_id = fromHere(host, selector);
  if (options.attach) return host.request("note.attach", { note_id: options.attach, agent_id });
  if (words.length > 0) return host.request("note.add", { agent_id, text: words.join(" "), shared: options.share });
  return options.share ? host.request("note.share", { note_id: selector }) : undefined;
}
