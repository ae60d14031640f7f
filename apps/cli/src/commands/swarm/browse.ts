import { selectorOf } from "@remora/client";
import type { Agent, AgentDetail, Message, Note } from "@remora/protocol";
import { plural, print, printJson, printTable } from "../../output.ts";
import { type CommonOptions, fromHere, type Host, withHost } from "./with-host.ts";

const MAX_SKIPPED_SHOWN = 20;
const PAGE = 10_000;

export async function index(options: CommonOptions): Promise<void> {
  const start = performance.now();
  const show = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  const result = await withHost(options, (host) => host.request("swarm.index", {}), {
    "swarm.progress": ({ done, total }) =>
      show(total > 0 ? `Parsing ${done} of ${plural(total, "file")}` : "Linking references"),
  }).finally(() => show(""));
  if (options.json) return printJson(result);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  print(`${plural(result.agents, "agent")} in ${plural(result.files, "file")} of ${result.root} (${seconds} s)`);
  for (const { path, reason } of result.skipped_files.slice(0, MAX_SKIPPED_SHOWN)) print(`Skipped ${path}: ${reason}`);
  if (result.skipped > MAX_SKIPPED_SHOWN)
    print(`Skipped ${result.skipped - MAX_SKIPPED_SHOWN} more, which --json lists.`);
  if (result.unread > 0) print(`${plural(result.unread, "unread message")}: \`remora inbox\` shows the mail.`);
}

export function agents(
  path: string | undefined,
  options: CommonOptions & { find?: string; unread?: boolean },
): Promise<void> {
  return withHost(options, async (host) => {
    const isSearch = options.find !== undefined || options.unread;
    const listed =
      isSearch && !path
        ? undefined
        : (await host.request("swarm.agents", { path: path && fromHere(host, path) })).agents;
    const ids = listed && new Set(listed.map(({ id }) => id));
    const found = isSearch
      ? (await search(host, options.find ?? "", options.unread)).filter(({ id }) => ids?.has(id) ?? true)
      : (listed ?? []);
    if (options.json) return printJson({ agents: found });
    printTable(
      found.map((agent) => [
        agent.id,
        agent.node_type,
        `${agent.start_line}-${agent.end_line}`,
        `${selectorOf(agent)}${agent.unread > 0 ? ` [${agent.unread}]` : ""}`,
      ]),
    );
  });
}

export function show(selector: string, options: CommonOptions & { source?: boolean; log?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    // Callers are known only once the graph is whole.
    await host.request("swarm.sync", {});
    const agent = await host.request("agent.select", { agent_id: fromHere(host, selector) });
    const source = options.source ? (await host.request("agent.read", { agent_id: agent.id })).source : undefined;
    const log = options.log ? (await host.request("agent.log", { agent_id: agent.id })).changes : undefined;
    if (options.json) return printJson({ ...agent, source, log });
    printAgent(agent);
    printSection("JUJUTSU", log?.map(({ change_id, description }) => `${change_id} ${description}`) ?? []);
    if (source !== undefined) print(`\n${source}`);
  });
}

export async function search(host: Host, query: string, unread = false): Promise<Agent[]> {
  await host.request("swarm.sync", {});
  const found: Agent[] = [];
  for (;;) {
    const page = await host.request("swarm.find", { query, unread, limit: PAGE, offset: found.length });
    found.push(...page.agents);
    if (page.agents.length < PAGE) return found;
  }
}

export function describeMessage({ read, from_name, content }: Message): string {
  return `${read ? " " : "*"} ${from_name}: ${content.message ?? content.summary}`;
}

/** A note's text, after what there is to know about it. */
export function markedText({ text, shared, stale }: Note, unplaced = false): string {
  const marks = Object.entries({ shared, stale, unplaced }).flatMap(([mark, applies]) => (applies ? mark : []));
  return marks.length > 0 ? `[${marks.join(", ")}] ${text}` : text;
}

export function printSection(title: string, items: string[]): void {
  if (items.length > 0) print(`\n${title}\n${items.map((item) => `  ${item.replaceAll("\n", "\n    ")}`).join("\n")}`);
}

function printAgent(agent: AgentDetail): void {
  print(
    `${agent.qualified_name}  ${agent.node_type}  ${agent.file_path}:${agent.start_line}-${agent.end_line}  ${agent.status}  ${agent.id}`,
  );
  if (agent.node_type !== "file") print(agent.signature);
  printSection("INBOX", agent.inbox.map(describeMessage));
  printSection(
    "CONNECTIONS",
    [...agent.links, ...(agent.contracts ?? [])].map(
      (link) =>
        `${link.relation.padEnd(7)} ${link.name}  ${link.file_path}:${link.line}${link.certain ? "" : "  (likely)"}`,
    ),
  );
  printSection("NOT CHECKED", agent.unchecked?.map(({ reason }) => reason) ?? []);
  printSection(
    "NOTES",
    agent.notes.map((note) => `${note.id}  ${markedText(note)}`),
  );
  printSection(
    "CHAT",
    agent.chat_history.map(({ role, content }) => `${role === "user" ? "you" : agent.name}: ${content}`),
  );
}
