import { baseName } from "../model/paths.ts";
import { BINS, EMPTY_BIN, writeSketch } from "../model/similarity.ts";
import { Lines } from "../text/lines.ts";
import { join, mix } from "./fingerprints.ts";
import type { ParsedFile } from "./parsed-file.ts";
import { hashText } from "./tokens.ts";

/** A word, with the blanks before it. Those may carry meaning, as in YAML or a Makefile. */
const PIECE = /\s*\S+/g;

/** A text that no grammar reads. Its only construct is the file itself. */
export function readPlainText(path: string, text: string): ParsedFile {
  const lines = new Lines(text);
  const last = text.endsWith("\n") ? text.length - 1 : text.length;
  const endLine = lines.lineAt(last);
  const place = { start: 0, end: text.length, headStart: 0, startLine: 1, endLine, nameLine: 1, startColumn: 0 };
  const nothing = { definitions: {}, types: {}, aliases: {} };
  return {
    isPlain: true,
    constructs: [
      {
        name: baseName(path),
        qualifiedName: "",
        type: "file",
        parent: -1,
        ...place,
        endColumn: lines.columnAt(last, endLine),
        ...fingerprintOf(text.trimEnd()),
        signature: "",
        shape: null,
        isTest: false,
      },
    ],
    errors: 0,
    unclosed: "",
    gaps: [],
    firstErrorLine: undefined,
    strings: [],
    outline: nothing,
    references: { bases: [], steps: [], words: [], uses: [], local: nothing },
  };
}

function fingerprintOf(text: string) {
  const bins = new Int32Array(BINS).fill(EMPTY_BIN);
  let [hash, previous] = [1, 0];
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const token = hashText(text, index, index + piece.length);
    const pair = mix(mix(previous, 0), token);
    bins[pair >>> 27] = Math.min(bins[pair >>> 27] ?? EMPTY_BIN, pair & 0x7ffffff);
    [hash, previous] = [mix(hash, token), token];
  }
  const whole = join(hash, hashText(text, 0, text.length));
  // A text says more in few words than code does in few tokens, so its size is counted in characters.
  return { ownHash: whole, bodyHash: whole, size: text.length, sketch: writeSketch(bins, 0) };
}
