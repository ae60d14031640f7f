import { isUtf8 } from "node:buffer";
import { RemoraError } from "@remora/protocol";
import { hunksBetween, splitLines } from "./hunks.ts";

type Encoding = "utf8" | "utf16le" | "utf16be" | "latin1";

const BOMS: [Encoding, Buffer][] = [
  ["utf8", Buffer.from([0xef, 0xbb, 0xbf])],
  ["utf16le", Buffer.from([0xff, 0xfe])],
  ["utf16be", Buffer.from([0xfe, 0xff])],
];

/** A file's text as the swarm works on it: no BOM, and `\n` after every line. Undefined for a binary file. */
export function decodeText(bytes: Buffer): string | undefined {
  const { raw } = decode(bytes);
  return raw.includes("\0") ? undefined : normaliseText(raw);
}

export function normaliseText(raw: string): string {
  const text = raw.includes("\r") ? raw.replace(lineEnds(raw), "\n") : raw;
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

/** The bytes for a new text of a file, with its encoding, BOM, line ends and last line as they were. */
export function encodeLike(original: Buffer, text: string, path: string): Buffer {
  const { raw, encoding, bom } = decode(original);
  const ends: string[] = raw.match(lineEnds(raw)) ?? [];
  const others = ends.filter((end) => end !== "\n");
  const usual = (others.length * 2 > ends.length && others[0]) || "\n";
  const lines = splitLines(text);
  let newEnds = ends;
  for (const { start, end, lines: added } of hunksBetween(splitLines(normaliseText(raw)), lines).reverse()) {
    newEnds = [...newEnds.slice(0, start), ...added.map(() => usual), ...newEnds.slice(end)];
  }
  const isOpenEnded = raw !== "" && !/[\r\n]$/.test(raw);
  const joined = lines
    .map((line, index) => (isOpenEnded && index === lines.length - 1 ? line : line + (newEnds[index] ?? usual)))
    .join("");
  return Buffer.concat([bom, encode(joined, encoding, path)]);
}

/** A lone `\r` ends a line only in a file that has no `\n` at all. */
function lineEnds(raw: string): RegExp {
  return raw.includes("\n") ? /\r?\n/g : /\r/g;
}

/** Bytes that are not UTF-8 are read as Latin-1, which gives every byte back unchanged whatever it really was. */
function decode(bytes: Buffer): { raw: string; encoding: Encoding; bom: Buffer } {
  const [marked = "utf8", bom = Buffer.alloc(0)] =
    BOMS.find(([, mark]) => mark.equals(bytes.subarray(0, mark.length))) ?? [];
  const body = bytes.subarray(bom.length);
  if (marked !== "utf8" && body.length % 2 === 0) {
    const raw = (marked === "utf16be" ? Buffer.from(body).swap16() : body).toString("utf16le");
    return { raw, encoding: marked, bom };
  }
  const encoding = isUtf8(body) ? "utf8" : "latin1";
  return { raw: body.toString(encoding), encoding, bom };
}

function encode(text: string, encoding: Encoding, path: string): Buffer {
  if (encoding === "utf16be") return Buffer.from(text, "utf16le").swap16();
  const foreign = encoding === "latin1" && text.match(/[\u{100}-\u{10ffff}]/u);
  if (!foreign) return Buffer.from(text, encoding);
  const line = text.slice(0, foreign.index).split("\n").length;
  throw new RemoraError(
    "encoding",
    `${path}:${line}: the file is not UTF-8, and its encoding cannot hold "${foreign[0]}". Convert it to UTF-8, then accept again.`,
  );
}
