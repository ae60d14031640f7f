import { selectorOf } from "@remora/client";
import { plural, print, printJson } from "../../output.ts";
import { describeMessage, printSection, search } from "./browse.ts";
import { asWord, type CommonOptions, fromHere, maybeAgent, withHost } from "./with-host.ts";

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
