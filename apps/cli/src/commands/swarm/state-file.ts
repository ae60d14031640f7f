import { accessSync, constants, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { followLinks, replaceFile } from "@remora/config/internal";
import { type AgentState, decodeUserText, errorMessage, RemoraError } from "@remora/protocol";
import { agentStateSchema, versionsOf } from "@remora/protocol/internal";
import { plural } from "../../output.ts";

/** Well under the limit of one line on the wire. */
const MAX_BATCH_CHARACTERS = 2_000_000;

/** An export may replace only an earlier export, and only one whose notes it holds too, or has edited or deleted. */
export function refuseLoss(file: string, states: AgentState[]): void {
  const loss = asWriteOf(file, () => existsSync(file) && statSync(file).isFile() && lossIn(readFileSync(file), states));
  if (loss)
    throw new RemoraError("would_overwrite", `${file} ${loss}, or pass --force to replace it. It is unchanged.`);
}

function lossIn(bytes: Buffer, states: AgentState[]): string | undefined {
  let old: AgentState[];
  try {
    old = readStates("", bytes).flat();
  } catch {
    return "holds something other than an export. Name another file";
  }
  const known = new Set<string | undefined>(
    states.flatMap(({ selector, notes, deleted_notes = [] }) => [
      ...notes.flatMap((note) => [note.text, ...versionsOf(selector, note)]),
      ...deleted_notes.flatMap(({ versions }) => versions),
    ]),
  );
  const lost = old.flatMap(({ selector, notes }) =>
    notes.filter((note) => !known.has(note.text) && !known.has(versionsOf(selector, note).at(-1))),
  );
  if (lost.length > 0)
    return `holds ${plural(lost.length, "note")} that this project lacks. Run \`remora import\` on it first`;
  if (states.length > 0 || old.length === 0) return undefined;
  return "holds an export, and this project has nothing to export. Run `remora import` on it first";
}

/** An earlier export stays whole if this one fails. A symlink is followed, and a pipe or a device is written into. */
export function writeStates(file: string, text: string): void {
  asWriteOf(file, () => {
    const old = statSync(file, { throwIfNoEntry: false });
    if (old && !old.isFile()) return writeFileSync(file, text);
    if (old) accessSync(file, constants.W_OK);
    if (!old) accessSync(dirname(followLinks(file)), constants.W_OK);
    replaceFile(file, text);
  });
}

function asWriteOf<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const cause = errorMessage(error).replace(/, \w+( '.*)?$/s, "");
    throw new RemoraError("write_failed", `Cannot write ${file} (${cause}). Name a file that you can write.`);
  }
}

/** The whole file is checked before any of it is imported. */
export function readStates(file: string, bytes: Buffer): AgentState[][] {
  const batches: AgentState[][] = [];
  let size = Infinity;
  for (const [index, line] of decodeUserText(bytes).split("\n").entries()) {
    if (line.trim() === "") continue;
    const fail = (problem: string): Error =>
      new RemoraError("bad_state_file", `${file}:${index + 1}: ${problem}. Nothing was imported.`);
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch (error) {
      throw fail(`expected one JSON object on each line (${errorMessage(error)})`);
    }
    const parsed = agentStateSchema.safeParse(json);
    if (!parsed.success)
      throw fail(
        parsed.error.issues
          .slice(0, 3)
          .map(({ path, message }) => `${path.join(".")}: ${message}`)
          .join("; "),
      );
    if (line.length > 5 * MAX_BATCH_CHARACTERS)
      throw fail("one agent's state is over the limit of 10 million characters");
    size += line.length;
    if (size > MAX_BATCH_CHARACTERS) {
      batches.push([]);
      size = line.length;
    }
    batches.at(-1)?.push(parsed.data);
  }
  return batches;
}
