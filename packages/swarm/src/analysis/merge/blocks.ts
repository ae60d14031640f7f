import { identify } from "../identity/identify.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { commentsAbove } from "../rewrite/preamble.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import { splitLines } from "../text/hunks.ts";
import { Lines } from "../text/lines.ts";

export interface Source {
  text: string;
  parsed: ParsedFile;
}

/** A construct as whole lines, with the comments directly above it. */
export interface Block {
  /** The same in each version of the file that has this construct. */
  key: string;
  agent: CodeAgent;
  /** The index of its first line in the file. */
  start: number;
  lines: string[];
  /** Its lines, with one placeholder in place of each block inside it. */
  own: string[];
}

/** One version of a file, cut into blocks. */
export interface Version extends Source {
  agents: CodeAgent[];
  /** By key, outermost first. */
  blocks: Map<string, Block>;
}

export const FILE_KEY = "";
/** No source file holds this character. */
const PLACEHOLDER = "\0";

/** The key of the block that a line stands for, if it is a placeholder. */
export function keyIn(line: string): string | undefined {
  const at = line.indexOf(PLACEHOLDER);
  return at < 0 ? undefined : line.slice(at + 1);
}

/** Cuts a text into blocks. A construct that `base` also has gets the key that it has there. */
export function versionOf(path: string, { text, parsed }: Source, base?: Version): Version {
  let count = 0;
  const newId = (): string => `${base ? "new" : "base"} ${count++}`;
  const agents = identify(path, parsed.constructs, { known: base?.agents ?? [], newId, born: 0 });
  const lines = splitLines(text);
  const spans = spansOf({ text, parsed }, lines.length);
  const keys = agents.map(({ id, type, qualifiedName }, index) => {
    if (type === "file") return FILE_KEY;
    // By name, so that a construct which both sides have added is one block.
    return id.startsWith("base") ? id : `${qualifiedName} ${type === "import" ? lines[spans[index]?.start ?? 0] : ""}`;
  });
  return { text, parsed, agents, blocks: cut(lines, spans, agents, keys) };
}

/** A text's blocks, by their agents' ids. The constructs in `uncut` stay lines of the block around them. */
export function blocksById(source: Source, agents: CodeAgent[], uncut: ReadonlySet<string>): Map<string, Block> {
  const lines = splitLines(source.text);
  const ids = agents.map(({ id }) => id);
  const spans = spansOf(source, lines.length, (index) => uncut.has(ids[index] ?? ""));
  return cut(lines, spans, agents, ids);
}

function cut(lines: string[], spans: (Span | undefined)[], agents: CodeAgent[], keys: string[]): Map<string, Block> {
  const blocks = new Map<string, Block>();
  for (const [index, agent] of agents.entries()) {
    const [span, key] = [spans[index], keys[index]];
    if (!span || key === undefined) continue;
    const pieces: string[][] = [];
    let at = span.start;
    for (const inner of span.inside) {
      const indent = /^\s*/.exec(lines[inner.start] ?? "")?.[0];
      pieces.push(lines.slice(at, inner.start), [`${indent}${PLACEHOLDER}${keys[inner.index]}`]);
      at = inner.end;
    }
    const own = [...pieces.flat(), ...lines.slice(at, span.end)];
    blocks.set(key, { key, agent, start: span.start, lines: lines.slice(span.start, span.end), own });
  }
  return blocks;
}

/** Lines `start` up to `end`, from 0. */
interface Span {
  index: number;
  start: number;
  end: number;
  inside: Span[];
}

/** A construct that shares a line with its parent's head or with the one before it has no span of its own. */
function spansOf(
  { text, parsed: { constructs } }: Source,
  lineCount: number,
  isUncut = (_index: number) => false,
): (Span | undefined)[] {
  const offsets = new Lines(text);
  const spans: (Span | undefined)[] = [{ index: 0, start: 0, end: lineCount, inside: [] }];
  for (const [index, construct] of constructs.entries()) {
    const parent = spans[construct.parent];
    if (!parent || isUncut(index)) continue;
    const floor = parent.inside.at(-1)?.end ?? (construct.parent > 0 ? constructs[construct.parent]?.nameLine : 0) ?? 0;
    if (construct.startLine <= floor || construct.endLine > parent.end) continue;
    // Comments above an import are as often about the file.
    const top = construct.type === "import" ? construct.start : commentsAbove(text, construct.start);
    const span = { index, start: Math.max(floor, offsets.lineAt(top) - 1), end: construct.endLine, inside: [] };
    spans[index] = span;
    parent.inside.push(span);
  }
  return spans;
}
