import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { RemoraError } from "@remora/protocol";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const BOM = Buffer.from("\uFEFF");

export interface TextFile {
  /** With no BOM, and `\n` for CRLF. Undefined if there is no file. */
  text: string | undefined;
  /** Saves an edited text the way this file was saved. */
  encode(text: string): Buffer;
}

export function readTextFile(path: string): TextFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { text: undefined, encode: (text) => Buffer.from(text) };
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) {
    throw new RemoraError("bad_settings", "expected a file of at most 64 MiB.");
  }
  const bytes = readFileSync(path);
  if (bytes.includes(0)) {
    throw new RemoraError(
      "bad_settings",
      "it is saved as UTF-16 or is not text, so its program cannot read it. Save it as UTF-8.",
    );
  }
  const bom = bytes.subarray(0, bytes.subarray(0, 3).equals(BOM) ? 3 : 0);
  // Latin-1 gives every byte back as it was, whatever the real encoding is.
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const raw = bytes.toString(encoding, bom.length);
  const isCrlf = raw.includes("\r\n") && !/(?<!\r)\n/.test(raw);
  return {
    text: isCrlf ? raw.replaceAll("\r\n", "\n") : raw,
    encode: (text) => Buffer.concat([bom, Buffer.from(isCrlf ? text.replaceAll("\n", "\r\n") : text, encoding)]),
  };
}

/** A problem at a line. Whoever knows the file's path puts that before it. */
export class SyntaxProblem extends RemoraError {
  readonly line: number;

  constructor(line: number, message: string) {
    super("bad_settings", message);
    this.line = line;
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
