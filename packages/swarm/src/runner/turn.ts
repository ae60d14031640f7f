import { type Message, type ModelBackend, RemoraError, type TurnEvent } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { Store } from "../store/store.ts";
import { Actions, type TurnScope } from "./actions.ts";
import { ProjectTexts } from "./project-texts.ts";
import { buildPrompt, type PromptInput } from "./prompt.ts";
import { recoverEdit } from "./recover.ts";
import { createTools } from "./tools.ts";

const MAX_STEPS = 12;
const CHAT_LENGTH = 10;
const MAX_NEIGHBOURS = 20;
const MAX_OUTPUT_CHARACTERS = 1_000_000;

export interface Job extends Partial<Pick<PromptInput, "message" | "selected" | "breaks" | "why">> {
  agent: CodeAgent;
}

export interface TurnOptions extends TurnScope {
  store: Store;
  promptTokens: number;
  backend: ModelBackend;
  mail: Message[];
  signal: AbortSignal;
  onEvent(event: TurnEvent): void;
}

export interface TurnOutcome {
  output: string;
  question: string | undefined;
  /** The mail that the model was shown. */
  mail: Message[];
  notice: string | undefined;
}

/** One agent's turn: its prompt, the model's answer and tool calls, and what it then remembers. */
export async function runTurn(
  { agent: addressed, message, selected, breaks, why }: Job,
  options: TurnOptions,
): Promise<TurnOutcome> {
  const { store, workspace, backend, signal } = options;
  const chat = store.memory.recentChat(addressed.id, CHAT_LENGTH);
  // Stored before anything can fail, so that what the user typed is never lost.
  if (message) store.memory.say(addressed.id, { role: "user", content: message });
  const view = await workspace.viewFor(addressed);
  const agent = view.agents.find(({ id }) => id === addressed.id);
  if (!agent)
    throw new RemoraError("orphaned", `${selectorOf(addressed)} is no longer in the code, so it cannot take a turn.`);

  const prompt = buildPrompt({
    agent,
    view,
    message,
    selected,
    breaks,
    why,
    chat,
    mail: options.mail,
    notes: store.notesOf(agent),
    callers: store.edges.callers(agent.id, MAX_NEIGHBOURS),
    callerCount: store.edges.countCallers(agent.id),
    callees: store.edges.callees(agent.id, MAX_NEIGHBOURS),
    ...store.contracts.relativesOf(agent, MAX_NEIGHBOURS),
    conventions: await conventionsOf(options.checkout),
    hasPendingEdit: store.proposals.hasPendingFrom(agent.id),
    budgetTokens: options.promptTokens,
  });
  const actions = new Actions(options, agent, view);
  const tools = createTools(actions, new ProjectTexts(options), prompt.showsAllSource);
  let reply = "";
  for await (const event of backend.runTurn({
    system: prompt.system,
    messages: prompt.messages,
    tools,
    maxSteps: MAX_STEPS,
    signal,
  })) {
    if (event.type === "text") reply += event.text;
    if (event.type === "tool_call" && /\S$/.test(reply.slice(-1))) reply += "\n";
    if (reply.length > MAX_OUTPUT_CHARACTERS) {
      throw new RemoraError(
        "reply_too_long",
        `The reply passed the limit of ${MAX_OUTPUT_CHARACTERS} characters, and was dropped.`,
      );
    }
    options.onEvent(event);
  }
  const notice = await recoverEdit(actions, { message, reply, text: view.text, showsAllSource: prompt.showsAllSource });
  signal.throwIfAborted();

  const { question } = actions;
  const hasEdited = actions.hasEdited || actions.hasCreated;
  const output = [reply.trim(), question && !reply.includes(question) ? question : ""].filter(Boolean).join("\n\n");
  // A save during the turn may have shown it to be an agent that moved, whose id it now has.
  const id = store.agents.get(agent.id)?.id ?? agent.id;
  store.db.durably(() => {
    const content = output || (hasEdited ? "I made the edit." : "I changed nothing.");
    store.memory.say(id, { role: "assistant", content });
    // Mail does not answer a question, so only the user's own message closes one.
    store.memory.recordTurn(id, question ?? (message ? null : (store.memory.activity(id)?.question ?? null)));
    store.events.append("turn", id, { edited: hasEdited, mail: prompt.mail.map((each) => each.id) });
  });
  return { output, question, mail: prompt.mail, notice };
}

async function conventionsOf(checkout: Checkout): Promise<string | undefined> {
  for (const name of ["AGENTS.md", "CLAUDE.md"]) {
    // One of the two is often a link to the other. A link may also lead to what no model may see.
    const path = checkout.canonicalIfInside(name);
    const file = path ? readSourceFile(checkout.root, path) : undefined;
    if (path && file?.state === "read" && (await checkout.excluded([name, path])).size === 0) return file.text.trim();
  }
  return undefined;
}
