import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config } from "@remora/protocol";
import { errorMessage, RemoraError } from "@remora/protocol";
import { labelOf } from "../analysis/model/selector.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { decodeText, encodeLike } from "../analysis/text/text-format.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { FileChange, StoredProposal } from "../store/proposal-table.ts";
import type { Store } from "../store/store.ts";
import { mergeInto } from "./merge.ts";

interface Tools {
  store: Pick<Store, "db" | "agents" | "proposals">;
  checkout: Checkout;
  env: NodeJS.ProcessEnv;
}

export type JujutsuTools = Tools & { parser: SourceParser };

/** Gives each accepted proposal that is now on disk a change of its own. Returns what the user should hear. */
export async function commitToJujutsu(tools: JujutsuTools): Promise<string[]> {
  const { proposals } = tools.store;
  const notices: string[] = [];
  for (const proposal of proposals.dueForJujutsu()) {
    const changes = proposals.changes(proposal.id);
    if (!(await areOnDisk(tools, changes))) continue;
    // Cleared first, so that a crash can lose a change's description but never make the change twice.
    proposals.setJujutsu(proposal.id, null);
    try {
      proposals.setJujutsu(proposal.id, await commit(tools, proposal, changes));
    } catch (error) {
      notices.push(`Proposal ${proposal.id} was applied, but has no Jujutsu change of its own: ${errorMessage(error)}`);
    }
  }
  return notices;
}

export async function jujutsuLog(
  tools: Tools & { config(): Config },
  agentId: string,
): Promise<{ change_id: string; description: string }[]> {
  if (!tools.config().jujutsu.enabled) {
    throw new RemoraError("jujutsu_off", "Jujutsu is off. Set jujutsu.enabled and jujutsu.auto_commit in remora.yaml.");
  }
  const ids = tools.store.proposals.jujutsuChangesOf(agentId);
  if (ids.length === 0) return [];
  const revisions = ids.map((id) => `change_id(${id})`).join("|");
  const template = 'change_id.short() ++ " " ++ description.first_line() ++ "\\n"';
  const output = await jj(tools, ["log", "--ignore-working-copy", "--no-graph", "-r", revisions, "-T", template]);
  return [...output.toString().matchAll(/^(\S+) (.*)$/gm)].map(([, change_id = "", description = ""]) => ({
    change_id,
    description,
  }));
}

async function areOnDisk({ checkout, parser }: JujutsuTools, changes: FileChange[]): Promise<boolean> {
  for (const change of changes) {
    const file = readSourceFile(checkout.root, change.path);
    if (file.state !== "read" || (await mergeInto(parser, change, file.text)).text !== file.text) return false;
  }
  return true;
}

/**
 * Splits the working copy's change, with `cp` as the diff editor: the first half gets the parent's files with only
 * the proposal applied. The user's other edits stay in the second half, even those in the same files.
 */
async function commit(tools: JujutsuTools, proposal: StoredProposal, changes: FileChange[]): Promise<string> {
  const chosen = mkdtempSync(join(dirname(tools.store.db.path), "jj-"));
  try {
    const filesets = changes.map(({ path }) => `root-file:${JSON.stringify(path)}`);
    for (const [index, change] of changes.entries()) {
      const { path } = change;
      const bytes = change.whole
        ? Buffer.alloc(0)
        : await jj(tools, ["file", "show", "-r", "@-", filesets[index] ?? ""]);
      const { text, conflict } = await mergeInto(tools.parser, change, decodeText(bytes) ?? "");
      if (conflict) throw new Error(`it builds on your own uncommitted edits to ${path}`);
      mkdirSync(dirname(join(chosen, path)), { recursive: true });
      writeFileSync(join(chosen, path), encodeLike(bytes, text, path));
    }
    const authors = changes.flatMap(({ credits }) => credits.flatMap(({ id }) => tools.store.agents.get(id) ?? []));
    const message = `${proposal.summary}\n\nEdited by: ${authors.map(labelOf).join(", ")}\nRemora-Proposal: ${proposal.id}`;
    await jj(tools, [
      "split",
      "--tool=remora",
      "--config=ui.diff-instructions=false",
      "--config=merge-tools.remora.program=cp",
      `--config=merge-tools.remora.edit-args=${JSON.stringify(["-R", `${chosen}/.`, "$right"])}`,
      `--message=${message}`,
      ...filesets,
    ]);
    return (await jj(tools, ["log", "--ignore-working-copy", "--no-graph", "-r", "@-", "-T", "change_id"])).toString();
  } finally {
    rmSync(chosen, { recursive: true, force: true });
  }
}

async function jj({ checkout, env }: Tools, args: string[]): Promise<Buffer> {
  const { execa } = await import("execa");
  const result = await execa("jj", ["--color=never", "--no-pager", ...args], {
    cwd: checkout.root,
    env,
    extendEnv: false,
    stdin: "ignore",
    encoding: "buffer",
    stripFinalNewline: false,
    timeout: 60_000,
    reject: false,
  });
  if (!result.failed) return Buffer.from(result.stdout);
  const cause = result.code === "ENOENT" ? "jj is not on PATH" : Buffer.from(result.stderr).toString().trim();
  throw new RemoraError("jujutsu_failed", cause || `jj ${args[0]} did not finish`);
}
