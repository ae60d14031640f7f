import { styleText } from "node:util";
import { type Applied, type ProposalDetail, RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { structuredPatch } from "diff";
import { plural, print, printJson, printTable, warn } from "../../output.ts";
import { type CommonOptions, type Host, withHost } from "./with-host.ts";

const COLOURS: Record<string, "green" | "red" | "cyan" | undefined> = { "+": "green", "-": "red", "@": "cyan" };

export function proposals(id: string | undefined, options: CommonOptions & { all?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    if (id) {
      const proposal = await host.request("proposal.get", { proposal_id: id });
      return options.json ? printJson(proposal) : printDiff(proposal);
    }
    const result = await host.request("proposal.list", { all: options.all });
    if (options.json) return printJson(result);
    if (result.proposals.length === 0) print(options.all ? "There are no proposals." : "No proposal is pending.");
    printTable(result.proposals.map((each) => [each.id, each.status, each.summary, each.paths.join(" ")]));
  });
}

export function accept(id: string | undefined, options: CommonOptions & { markers?: boolean }): Promise<void> {
  return withHost(options, async (host) => {
    const proposal_id = id ?? (await onlyPending(host));
    const applied = await host.request("proposal.accept", { proposal_id, markers: options.markers }).catch((error) => {
      if (!(error instanceof RemoraError) || error.code !== "conflict" || options.markers) throw error;
      throw new RemoraError(
        error.code,
        `${error.message} \`remora proposals ${proposal_id}\` shows it, and --markers writes both sides.`,
      );
    });
    return options.json ? printJson(applied) : printApplied(applied);
  });
}

export function reject(id: string | undefined, reason: string | undefined, options: CommonOptions): Promise<void> {
  return withHost(options, async (host) => {
    const proposal = await host.request("proposal.reject", { proposal_id: id ?? (await onlyPending(host)), reason });
    return options.json ? printJson(proposal) : print(`Rejected ${proposal.id}.`);
  });
}

export function undo(id: string | undefined, options: CommonOptions): Promise<void> {
  return withHost(options, async (host) => {
    const applied = await host.request("proposal.undo", { proposal_id: id });
    return options.json ? printJson(applied) : printApplied(applied);
  });
}

export function printApplied({ proposal_id, status, files, notices }: Applied): void {
  const verb = status === "undone" ? "Undid" : "Accepted";
  print(
    files.length > 0
      ? `${verb} ${proposal_id}: ${files.map(({ path }) => path).join(", ")}`
      : `${proposal_id} was accepted already.`,
  );
  for (const notice of notices) warn(notice);
}

export function printDiff({ id, changes, needs_review, status, ...verdict }: ProposalDetail): void {
  const inColour = process.stdout.isTTY && !process.env.NO_COLOR && process.stdout.hasColors();
  for (const { path, current, merged, conflict } of changes) {
    print(`--- a/${path}\n+++ b/${path}`);
    for (const { oldStart, oldLines, newStart, newLines, lines } of structuredPatch(
      path,
      path,
      current,
      merged,
      "",
      "",
      { context: 3 },
    ).hunks) {
      for (const line of [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines].map(printable)) {
        const colour = inColour && COLOURS[line.charAt(0)];
        process.stdout.write(`${colour ? styleText(colour, line) : line}\n`);
      }
    }
    if (conflict) warn(`${path} has changed since the turn, in a way that conflicts with the edit.`);
  }
  if (needs_review && status === "pending") warn(needs_review);
  printVerdict(`Broken once ${id} is accepted`, verdict);
}

export function printVerdict(
  title: string,
  { broken = [], unchecked = [] }: Pick<ProposalDetail, "broken" | "unchecked">,
): void {
  if (broken.length > 0) warn(`${title}: ${plural(broken.length, "use")}`);
  for (const { path, line, column, summary, certain } of broken)
    warn(`${path}:${line}:${column}: ${summary}${certain ? "" : " (a guess)"}`);
  for (const { path, reason } of unchecked) warn(`Not checked: ${path}: ${reason}`);
}

async function onlyPending(host: Host): Promise<string> {
  const pending = (await host.request("proposal.list", {})).proposals;
  const [only] = pending;
  if (!only) throw new RemoraError("unknown_proposal", "No proposal is pending.");
  if (pending.length === 1) return only.id;
  throw new RemoraError(
    "usage",
    `Say which proposal:\n${pending.map(({ id, summary }) => `  ${id}  ${summary}`).join("\n")}`,
  );
}
