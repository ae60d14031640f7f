import type { Agent, AgentDetail, Link, Message } from "@remora/protocol";
import { quoteNote, wholeCharacters } from "@remora/protocol/internal";
import { selectorOf } from "./selector.ts";

/** About 4,000 tokens. */
const PAGE_LENGTH = 16_000;
const MAX_ITEM_LENGTH = 4000;
const MAX_NOTES_LENGTH = 8000;
const MAX_LINKS = 10;

type Connection = Link | NonNullable<AgentDetail["contracts"]>[number];

const RELATIONS: Record<Connection["relation"], string> = {
  parent: "Inside",
  declaration: "Overrides or implements",
  implementation: "Overridden or implemented by",
  caller: "Called by",
  test: "Tested by",
  callee: "Uses",
  learned: "Has exchanged mail with",
};

export function agentLine(agent: Agent): string {
  const { node_type, start_line, end_line, status, unread } = agent;
  const place = status === "ORPHANED" ? "no longer in the code" : `lines ${start_line}-${end_line}`;
  return `${clip(selectorOf(agent), 500)} (${node_type}, ${place}${unread > 0 ? `, ${unread} unread` : ""})`;
}

export function linkLine({ file_path, line, name, certain }: Connection): string {
  return `${file_path}:${line} ${clip(name, 200)}${certain ? "" : " (a guess from the name)"}`;
}

export function messageLine({ from_name, content, read }: Message): string {
  return `- ${read ? "" : "[unread] "}${content.type} from ${from_name}: ${clip(content.message ?? content.summary, MAX_ITEM_LENGTH)}`;
}

/** An agent with its newest notes and its nearest connections. */
export function describeAgent(agent: AgentDetail): string {
  const notes = agent.notes
    .toSorted((a, b) => a.updated_at - b.updated_at)
    .map((note) => {
      const text = clip(note.text, MAX_ITEM_LENGTH);
      return note.shared || note.stale ? `- ${quoteNote({ ...note, text })}` : `- ${note.author}: ${text}`;
    });
  const newest = fitting(notes.toReversed(), MAX_NOTES_LENGTH).reverse();
  const links = Object.entries(RELATIONS).flatMap(([relation, label]) => {
    const found = [...agent.links, ...(agent.contracts ?? [])].filter((link) => link.relation === relation);
    const more = found.length > MAX_LINKS ? "; and more" : "";
    return found.length > 0 ? `${label}: ${found.slice(0, MAX_LINKS).map(linkLine).join("; ")}${more}` : [];
  });
  const unread = agent.unchecked?.map(({ reason }) => `${reason}.`) ?? [];
  const heading = newest.length < notes.length ? `Notes, the newest ${newest.length} of ${notes.length}:` : "Notes:";
  return [agentLine(agent), ...(notes.length > 0 ? [heading, ...newest] : []), ...links, ...unread].join("\n");
}

/** As many of the lines as fit in one result, which begin at `offset` of `total`, and how to get the rest. */
export function page(lines: string[], offset: number, total: number): string {
  if (lines.length === 0) return total === 0 ? "None." : `There are only ${total}.`;
  const shown = fitting(
    lines.map((line) => clip(line, MAX_ITEM_LENGTH + 1000)),
    PAGE_LENGTH,
  );
  const next = offset + shown.length;
  return [
    ...shown,
    ...(next < total ? [`[${offset + 1} to ${next} of ${total}. For more, pass offset: ${next}]`] : []),
  ].join("\n");
}

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${wholeCharacters(text.slice(0, length))}… [${text.length - length} more characters]`;
}

function fitting(lines: string[], length: number): string[] {
  let room = length;
  return lines.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
}
