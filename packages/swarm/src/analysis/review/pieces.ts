// Cuts both sides of a comparison into pieces, so that every line of every file belongs to exactly one.
import type { Comparison } from "../impact/snapshot.ts";
import { blocksById, keyIn } from "../merge/blocks.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import type { SourceParser } from "../syntax/parser.ts";
import { splitLines } from "../text/hunks.ts";

/** A construct, a file's top level, or the whole of a file that has no constructs. */
export interface Piece {
  /** The same on both sides, through renames and moves. */
  id: string;
  path: string;
  agent?: CodeAgent;
  /** A file has none. */
  parentId?: string | undefined;
  /** The index of its first line. */
  start: number;
  lines: string[];
  /** Its lines, with a placeholder for each piece inside it. */
  own: string[];
}

export type Side = "before" | "after";
/** By id, outermost first. */
export type Pieces = Record<Side, Map<string, Piece>>;

/** A side that lacks the file has no text. */
export interface ChangedFile extends Partial<Record<Side, string | undefined>> {
  path: string;
}

const SIDES = ["before", "after"] as const;

/** A file that `compared` does not have on each of its sides stays one piece. */
export async function cutIntoPieces(
  files: ChangedFile[],
  compared: Comparison["files"],
  parser: SourceParser,
): Promise<Pieces> {
  const factsByPath = new Map(compared.map((file) => [file.path, file]));
  const whole: (Piece & { side: Side })[] = [];
  const sources = [];
  for (const file of files) {
    const { path } = file;
    const facts = factsByPath.get(path);
    const hasConstructs = SIDES.every((side) => file[side] === undefined || facts?.[side]);
    for (const side of SIDES) {
      const [text, agents] = [file[side], facts?.[side]?.agents];
      if (text === undefined) continue;
      const lines = splitLines(text);
      if (hasConstructs && agents) sources.push({ side, path, agents, text, parsed: await parser.parse(path, text) });
      else whole.push({ side, id: path, path, start: 0, lines, own: lines });
    }
  }

  // A construct that shares its line with another on one side only would seem to have come or gone.
  const uncut = new Set<string>();
  for (;;) {
    const pieces: Pieces = { before: new Map(), after: new Map() };
    const known = uncut.size;
    for (const source of sources) {
      const blocks = blocksById(source, source.agents, uncut);
      const parents = new Map<string | undefined, string>();
      for (const [id, { agent, start, lines, own }] of blocks) {
        for (const line of own) parents.set(keyIn(line), id);
        pieces[source.side].set(id, { id, path: source.path, agent, parentId: parents.get(id), start, lines, own });
      }
      for (const { id } of source.agents) if (!blocks.has(id)) uncut.add(id);
    }
    if (uncut.size > known && [...uncut].some((id) => pieces.before.has(id) || pieces.after.has(id))) continue;
    for (const piece of whole) pieces[piece.side].set(piece.id, piece);
    return pieces;
  }
}
