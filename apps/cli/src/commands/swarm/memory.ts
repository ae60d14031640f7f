import { selectorOf } from "@remora/client";
import { type Note, RemoraError } from "@remora/protocol";
import { plural, print, printJson, printTable } from "../../output.ts";
import { describeMessage, printSection, search } from "./browse.ts";
import { asWord, type CommonOptions, fromHere, type Host, maybeAgent, withHost } from "./with-host.ts";

export function inbox(selector: string | undefined, options: CommonOptions & { clear?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    if (options.clear) {
      const result = await host.request("agent.clear_inbox", maybeAgent(host, selector));
      return options.json ? printJson(result) : print(`Cleared ${plural(result.cleared, "message")}.`);
    }
    if (selector) {
      // Mail for a save that was only just made, or made while no host ran, must be there.
      await host.request("swarm.sync", {});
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
