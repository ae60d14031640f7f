// A shared note as text: YAML front matter, and then the note. Whoever wrote it is not trusted.
import { posix } from "node:path";
import { decodeUserText, errorMessage } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { parseDocument } from "yaml";
import * as z from "zod";
import type { Anchor, Print } from "../analysis/identity/anchor.ts";
import { parseSelector, selectorOf } from "../analysis/model/selector.ts";

const MAX_NOTE_CHARACTERS = 10_000;
const MAX_HEADER_CHARACTERS = 6000;
const MAX_AUTHOR_CHARACTERS = 200;
const HEADER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;
const PRINT = /^([a-z_]+)\/(\d{1,9})\/([0-9a-z]{1,11})\/([\w+-]{0,64})\/([\d,]{1,40})\/([0-9a-f]{0,8})$/;

export interface NoteContent {
  anchor: Anchor;
  text: string;
  author: string;
  /** When it was first written, in Unix seconds. 0 if the file does not say. */
  date: number;
}

const field = z.string().trim().optional();
const headerSchema = z.object({ about: field, code: field, owner: field, author: field, date: field });

/** Throws the reason why it is no note. */
export function parseNote(bytes: Buffer): NoteContent {
  const { header, text } = split(decodeUserText(bytes));
  const fields = headerSchema.safeParse(header.toJS({ maxAliasCount: 0 }));
  if (!fields.success) throw new Error("its header should be lines such as `about: src/a.py::load`");
  const { about, code, owner, author, date } = fields.data;
  if (!about) throw new Error("its header has no line such as `about: src/a.py::load`");
  if (text === "") throw new Error("it has no text below its header");
  if (text.length > MAX_NOTE_CHARACTERS)
    throw new Error(`its text is over the limit of ${MAX_NOTE_CHARACTERS} characters`);
  return {
    anchor: { ...placeIn(about), code: parsePrint("code", code), owner: parsePrint("owner", owner) },
    text: printable(text),
    author: printable(author || "unknown")
      .replace(/\s+/g, " ")
      .slice(0, MAX_AUTHOR_CHARACTERS),
    date: Math.floor(Date.parse(date ?? "") / 1000) || 0,
  };
}

export function formatNote({ anchor, text, author, date }: NoteContent): string {
  const header = parseDocument("", { schema: "failsafe" });
  setAnchor(header, anchor);
  // These never change, so git can merge one person's new anchor, above them, with another's new text, below.
  header.set("author", author);
  header.set("date", new Date(date * 1000).toISOString().replace(".000", ""));
  return join(header, text);
}

/** An existing note with a new anchor, and perhaps a new text. What else its header holds stays. */
export function reviseNote(bytes: Buffer, anchor: Anchor, text?: string): string {
  const old = split(decodeUserText(bytes));
  setAnchor(old.header, anchor);
  return join(old.header, text ?? old.text);
}

type Header = ReturnType<typeof parseDocument>;

function split(content: string): { header: Header; text: string } {
  if (/^<{7} .*$[\s\S]*^>{7} /m.test(content.slice(0, MAX_HEADER_CHARACTERS + MAX_NOTE_CHARACTERS)))
    throw new Error("it has a merge conflict that is not resolved");
  const whole = content.trim();
  const [head, yaml] = HEADER.exec(whole.slice(0, MAX_HEADER_CHARACTERS)) ?? [];
  if (!head || !yaml) throw new Error("it does not begin with a header between two lines of ---");
  // In this schema every value is text, so that an author named `null` or `007` stays that.
  const header = parseDocument(yaml, { schema: "failsafe" });
  const [problem] = header.errors;
  if (problem) throw new Error(`its header is not YAML (${errorMessage(problem).replace(/ at line.*/s, "")})`);
  return { header, text: whole.slice(head.length).trim() };
}

function join(header: Header, text: string): string {
  return `---\n${header.toString({ lineWidth: 0 })}---\n\n${text.trim()}\n`;
}

function placeIn(about: string): Pick<Anchor, "path" | "qualifiedName"> {
  const { path: given, name = "", line } = parseSelector(about);
  const path = posix.normalize(given.replaceAll("\\", "/"));
  if (line !== undefined) throw new Error("`about` gives a line, and lines move. Give a name, as in src/a.py::load");
  if (/^(\/|\.\.(\/|$))/.test(path) || /\p{Cc}/u.test(about))
    throw new Error("`about` is not a path inside the project");
  return { path, qualifiedName: name };
}

function setAnchor(header: Header, anchor: Anchor): void {
  header.set("about", selectorOf(anchor));
  for (const key of ["code", "owner"] as const) {
    const print = anchor[key];
    if (print) header.set(key, formatPrint(print));
    else header.delete(key);
  }
}

function formatPrint({ kind, size, bodyHash, sketch, rivals, head }: Print): string {
  return [kind, size, bodyHash.toString(36), sketch, rivals.map((each) => Math.round(each * 100)), head].join("/");
}

function parsePrint(key: string, written: string | undefined): Print | undefined {
  if (!written) return undefined;
  const [, kind, size, hash = "", sketch = "", rivals = "", head = ""] = PRINT.exec(written) ?? [];
  if (!kind) throw new Error(`its \`${key}\` line is not as Remora wrote it. Delete that line`);
  const likenesses = rivals.split(",").map((each) => Number(each) / 100);
  return { kind, size: Number(size), bodyHash: Number.parseInt(hash, 36), sketch, rivals: likenesses, head };
}
