import { RemoraError, type ToolResult, type TurnTool } from "@remora/protocol";
import { quoteNote } from "@remora/protocol/internal";
import * as z from "zod";
import { selectorOf } from "../analysis/model/selector.ts";
import { insertInto, replaceWithin, rewriteConstruct } from "../analysis/rewrite/index.ts";
import type { Actions } from "./actions.ts";
import { callersPage, filePage, MAX_RESULT_CHARACTERS, searchPage } from "./pages.ts";
import type { ProjectTexts } from "./project-texts.ts";
import { clip, isContainerType } from "./prompt.ts";

const text = z.string().max(100_000);
/** A page or a line. Models also send "2", 0 and null. */
const ordinal = z.coerce
  .number()
  .optional()
  .transform((value = 1) => Math.max(1, Math.floor(value)));

/** The tools of one turn. Their descriptions are short, since a small model pays for them in every request. */
export function createTools(actions: Actions, texts: ProjectTexts, showsAllSource: boolean): TurnTool[] {
  const isContainer = isContainerType(actions.agent);
  const tools = [
    tool(
      "rewrite_self",
      "Change your code, by replacing all of your source.",
      z.object({ source: z.string() }),
      async ({ source }) => {
        if (!showsAllSource) return refuse("You have not seen all of your source. Use edit_self.");
        return actions.edit((target) => rewriteConstruct({ ...target, source }), { isWhole: true });
      },
    ),
    tool(
      "edit_self",
      "Replace one piece of your source. old_text must occur in it exactly once.",
      z.object({ old_text: z.string(), new_text: z.string() }),
      (input) =>
        actions.edit((target) => replaceWithin({ ...target, oldText: input.old_text, newText: input.new_text })),
    ),
    isContainer &&
      tool("add_code", "Add an import or a new definition.", z.object({ source: z.string() }), ({ source }) =>
        actions.edit((target) => insertInto({ ...target, source })),
      ),
    tool(
      "send_message",
      'Ask another agent to change itself. "to" is "parent", "file" or path::name.',
      z.object({ to: text, message: text.min(1) }),
      async ({ to, message }) => ({ content: await actions.send(to, message) }),
    ),
    tool("read_agent", "Read another agent's source and notes.", z.object({ agent: text }), async ({ agent }) => {
      const { row, source, notes } = await actions.read(agent);
      const noted = notes.map((note) => `\nNote ${quoteNote(note)}`).join("");
      return {
        content: `${selectorOf(row)}\n${clip(source, MAX_RESULT_CHARACTERS)}${clip(noted, MAX_RESULT_CHARACTERS / 4)}`,
      };
    }),
    tool("find_agents", "Find functions, classes and files by name.", z.object({ query: text }), async ({ query }) => {
      const found = actions.find(query).map((row) => `${selectorOf(row)}: ${row.signature}`);
      return { content: clip(found.join("\n"), MAX_RESULT_CHARACTERS) || "Nothing has that name." };
    }),
    tool(
      "search_text",
      "Find exact text in the project's files.",
      z.object({ query: z.string().min(1).max(1000), path: z.string().nullish(), page: ordinal }),
      async ({ query, path, page }) => ({ content: await searchPage(texts, query, path ?? "", page) }),
    ),
    tool(
      "read_file",
      "Read a file, or list a folder.",
      z.object({ path: z.string(), line: ordinal }),
      async ({ path, line }) => ({ content: await filePage(texts, path, line) }),
    ),
    tool(
      "list_callers",
      "List the code that uses you.",
      z.object({ agent: z.string().nullish(), page: ordinal }),
      async ({ agent, page }) => ({ content: callersPage(await actions.callers(agent || undefined), page) }),
    ),
    tool("create_file", "Make a new file.", z.object({ path: z.string(), content: z.string() }), ({ path, content }) =>
      actions.create(path, content),
    ),
    tool(
      "remember",
      "Keep a note for later turns. Give a note's id to replace it; an empty note deletes it.",
      z.object({ note: text, id: z.string().nullish() }),
      async ({ note, id }) => ({ content: actions.remember(note, id || undefined) }),
    ),
    tool(
      "ask_user",
      "Ask the user, when you cannot go on without an answer.",
      z.object({ question: text.min(1) }),
      async ({ question }) => {
        actions.ask(question);
        return { content: "Asked.", endsTurn: true };
      },
    ),
  ];
  return tools.filter((each) => each !== false);
}

function tool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  parameters: Schema,
  run: (input: z.output<Schema>) => Promise<ToolResult>,
): TurnTool {
  return {
    name,
    description,
    parameters,
    async run(input) {
      const parsed = parameters.safeParse(input);
      if (!parsed.success) {
        const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
        return refuse(`Wrong arguments for ${name}. ${problems.join("; ")}`);
      }
      try {
        return await run(parsed.data);
      } catch (error) {
        if (error instanceof RemoraError) return refuse(error.message);
        throw error;
      }
    },
  };
}

function refuse(content: string): ToolResult {
  return { content, isError: true };
}
