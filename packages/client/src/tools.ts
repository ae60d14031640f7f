import { errorMessage, type TurnTool } from "@remora/protocol";
import * as z from "zod";
import { listCallers } from "./callers.ts";
import { agentLine, describeAgent, messageLine, page } from "./describe.ts";
import { selectorOf } from "./selector.ts";
import type { SwarmLink } from "./swarm-link.ts";

const ABOUT = `Remora keeps an "agent" for every file, class and function of this project, with notes, mail and its callers. The user sees them in their editor.
Before you change a function, call read_agent for the notes that others left on it. Call leave_note when you learn something lasting that its code does not show.`;

export const GUIDE = `${ABOUT}
After you change a signature, or rename or remove something, call list_callers to learn which callers that broke.`;

export const TASK_GUIDE = `${ABOUT}
These tools show your worktree, with your edits. After you change a signature, or rename or remove something, call list_callers to learn which callers that broke.`;

const STILL_INDEXING = "\n[The project is still being indexed, so this may be incomplete. Ask again in a moment.]";

const agent = z.string().min(1).describe("`src/a.py`, `src/a.py::Class.method` or `src/a.py:42`");
const text = z.string().trim().min(1).max(4000);
const limit = z.int().min(1).max(100).default(30);
const offset = z.int().min(0).default(0).describe("How many to skip");

export interface SwarmTool extends TurnTool {
  isReadOnly: boolean;
}

/** The swarm's tools for terminal agents and tasks. `author` names whoever writes through them. */
export function swarmTools(swarm: SwarmLink, author: () => string): SwarmTool[] {
  const onWholeIndex = async (answer: () => Promise<string>): Promise<string> => {
    const isWhole = await swarm.syncAll();
    return (await answer()) + (isWhole ? "" : STILL_INDEXING);
  };
  return [
    tool({
      name: "find_agents",
      description: "Find files, classes and functions whose name or path holds every word of the query, best first.",
      parameters: z.object({
        query: z.string().max(500).default(""),
        unread: z.boolean().default(false).describe("Only those with unread mail, such as callers that a change broke"),
        limit,
        offset,
      }),
      isReadOnly: true,
      answer: (input) =>
        onWholeIndex(async () => {
          const { agents, total } = await swarm.request("swarm.find", input);
          return page(agents.map(agentLine), input.offset, total);
        }),
    }),
    tool({
      name: "read_agent",
      description: "Read a file, class or function: the notes left on it, its connections and its source.",
      parameters: z.object({ agent, offset: offset.describe("How many lines of source to skip") }),
      isReadOnly: true,
      answer: (input) =>
        onWholeIndex(async () => {
          const found = await swarm.select(input.agent);
          const lines = (await swarm.request("agent.read", { agent_id: found.id })).source.split("\n");
          const source = page(lines.slice(input.offset), input.offset, lines.length);
          return input.offset > 0 ? source : `${describeAgent(found)}\nSource:\n${source}`;
        }),
    }),
    tool({
      name: "list_callers",
      description:
        "List the code and tests that use a function or class. Those that an incompatible change to it has broken " +
        "come first, marked NEEDS UPDATING. Given a file, it lists all that changes in that file have broken.",
      parameters: z.object({ agent, limit, offset }),
      isReadOnly: true,
      answer: (input) => listCallers(swarm, input.agent, input.limit, input.offset),
    }),
    tool({
      name: "read_mail",
      description: "Read the mail of a file, class or function, newest first. It stays unread for the user.",
      parameters: z.object({ agent, limit, offset }),
      isReadOnly: true,
      async answer(input) {
        const found = await swarm.select(input.agent);
        const { messages } = await swarm.request("agent.get_inbox", { agent_id: found.id });
        const wanted = messages.toReversed().slice(input.offset, input.offset + input.limit);
        return `Mail of ${selectorOf(found)}:\n${page(wanted.map(messageLine), input.offset, messages.length)}`;
      },
    }),
    tool({
      name: "send_mail",
      description: "Ask for later work on a file, class or function. The user sees a badge on it. Nothing runs now.",
      parameters: z.object({ agent, message: text }),
      isReadOnly: false,
      async answer({ agent, message }) {
        const found = await swarm.select(agent);
        await swarm.request("agent.send", { agent_id: found.id, message, from: author() });
        return `Sent to ${selectorOf(found)}.`;
      },
    }),
    tool({
      name: "leave_note",
      description:
        "Keep a lasting fact about a file, class or function. The user and later agents see it with that code.",
      parameters: z.object({ agent, text }),
      isReadOnly: false,
      async answer({ agent, text }) {
        const found = await swarm.select(agent);
        const isKnown = found.notes.some((note) => note.text === text);
        if (!isKnown) await swarm.request("note.add", { agent_id: found.id, text, author: author() });
        return `Noted on ${selectorOf(found)}.`;
      },
    }),
  ];
}

function tool<Schema extends z.ZodObject>({
  answer,
  ...fields
}: Omit<SwarmTool, "run"> & { parameters: Schema; answer(input: z.output<Schema>): Promise<string> }): SwarmTool {
  const schema: Schema = fields.parameters;
  return {
    ...fields,
    async run(input) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) return { content: z.prettifyError(parsed.error), isError: true };
      try {
        return { content: await answer(parsed.data) };
      } catch (error) {
        return { content: errorMessage(error), isError: true };
      }
    },
  };
}
