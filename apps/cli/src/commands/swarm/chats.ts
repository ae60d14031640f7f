import { selectorOf } from "@remora/client";
import { RemoraError } from "@remora/protocol";
import { plural, print, printJson, printTable } from "../../output.ts";
import { type CommonOptions, fromHere, type Host, withHost } from "./with-host.ts";

const MAX_LISTED = 10_000;

export function chats(selector: string | undefined, options: CommonOptions & { clear?: boolean }): Promise<void> {
  if (options.clear && !selector) throw new RemoraError("usage", "--clear needs the agent whose chat is to go.");
  return withHost(options, async (host) => {
    if (!selector) return list(host, options);
    const agent_id = fromHere(host, selector);
    if (!options.clear) return show(host, agent_id, options);
    const result = await host.request("chat.clear", { agent_id });
    return options.json ? printJson(result) : print(`Cleared ${plural(result.cleared, "message")}.`);
  });
}

async function list(host: Host, { json }: CommonOptions): Promise<void> {
  const result = await host.request("chat.list", { limit: MAX_LISTED });
  if (json) return printJson(result);
  if (result.total === 0) return print("No chats.");
  printTable(result.chats.map(({ agent, messages, topic }) => [selectorOf(agent), plural(messages, "message"), topic]));
  if (result.total > MAX_LISTED) print(`And ${plural(result.total - MAX_LISTED, "older chat")}.`);
}

async function show(host: Host, agent_id: string, { json }: CommonOptions): Promise<void> {
  const messages = [];
  let page = await host.request("chat.get", { agent_id });
  for (; page.messages.length > 0; page = await host.request("chat.get", { agent_id, offset: messages.length }))
    messages.push(...page.messages);
  if (json) return printJson({ ...page, messages });
  const said = messages.map(({ role, content }) => `## ${role === "user" ? "you" : page.agent.name}\n\n${content}`);
  print(said.join("\n\n") || "No messages.");
}
