// What a component's markup does, in a form that Vue and Svelte share, and the one program that its code is parsed as.
import type { Embedding, Excerpt } from "../../syntax/embedded.ts";
import { attributeOf, type Range, type Tag, type Word } from "./markup.ts";

/** One thing that the markup does, in the order in which names come into scope. */
export type Part =
  | { kind: "enter" | "leave" }
  | { kind: "expression" | "statements"; code: Word }
  /** Names of the markup's own. With `items` they take its elements, and enter a scope. Otherwise they take their defaults. */
  | { kind: "pattern"; code: Word; items?: Word }
  | { kind: "variable"; at: Word; name: string; isShorthand?: boolean; isDoubtful?: boolean }
  /** A name that the markup defines for the whole scope. */
  | { kind: "local"; name: string }
  | ComponentTag;

export interface ComponentTag {
  kind: "tag";
  at: Word;
  /** Its name in its closing tag. */
  closedAt?: Word;
  /** The variables that it may name, the likeliest first. A dot leads to a member. */
  names: string[];
  /** One without a place is given by what the tag holds, or under another name. */
  props: { name: string; at?: Word; isShorthand?: boolean }[];
  /** It needs no import, since its framework registers it. */
  isBuiltIn?: boolean;
  /** Whether it gets other props than these. */
  getsMore: "no" | "maybe" | "yes";
}

export interface Script extends Range {
  tag: Tag;
  /** It runs for each instance, and declares the props. */
  isInstance: boolean;
}

export interface Template {
  scripts: Script[];
  parts: Part[];
  mistakes: number[];
  /** Where a block starts that is in a language of its own, such as Pug. */
  unreadAt?: number;
}

/** The node that all text outside the code is parsed as. It is there so that a change to that text changes a hash. */
export const MARKUP_NODE = "debugger_statement";

const AROUND = {
  expression: { before: "(", after: "\n);" },
  statements: { before: "{", after: "\n}" },
  pattern: { before: "(", after: "\n) => {};" },
  name: { before: "", after: ";", standIn: "_" },
  script: { before: "", after: "" },
  markup: { before: "", after: "", standIn: "debugger;" },
};

/** The scripts as they are, and one statement for each piece of code or name in the markup. */
export function embed(text: string, { scripts, parts, mistakes, unreadAt }: Template): Embedding {
  const code = [...scripts.map((script) => excerpt(script, "script")), ...parts.flatMap(excerptsOf)];
  const excerpts: Excerpt[] = [];
  let at = 0;
  const addMarkup = (end: number) => {
    if (text.slice(at, end).trim()) excerpts.push(excerpt({ start: at, end }, "markup"));
  };
  for (const each of code.sort((a, b) => a.start - b.start)) {
    // One word may be both a prop and its value.
    if (each.start < at || each.start === each.end) continue;
    addMarkup(each.start);
    excerpts.push(each);
    at = each.end;
  }
  addMarkup(text.length);
  return { extension: extensionOf(scripts), excerpts, mistakes, unreadAt };
}

/** What the name that starts at an offset is. In a shorthand it is both a prop and a variable. */
export function partsAt({ parts }: Template, offset: number) {
  const isThere = ({ at }: { at?: Word }) => at?.start === offset;
  const tags = parts.filter((part) => part.kind === "tag");
  const variable = parts.filter((part) => part.kind === "variable").find(isThere);
  return { tag: tags.find(isThere), prop: tags.flatMap(({ props }) => props).find(isThere), variable };
}

export function extensionOf(scripts: Script[]): string {
  const languages = scripts.map(({ tag }) => attributeOf(tag, "lang")?.value?.text.replace("typescript", "ts"));
  return ["tsx", "ts"].find((extension) => languages.includes(extension)) ?? "js";
}

/** Whether a script is in a language that the JavaScript rules read. */
export function isReadable(script: Tag): boolean {
  return /^(|[jt]sx?|(java|type)script|babel)$/.test(attributeOf(script, "lang")?.value?.text ?? "");
}

function excerptsOf(part: Part): Excerpt[] {
  if ("code" in part) {
    const items = part.kind === "pattern" && part.items ? [excerpt(part.items, "expression")] : [];
    return [excerpt(part.code, part.kind), ...items];
  }
  const names = part.kind === "tag" ? [part, ...part.props] : part.kind === "variable" ? [part] : [];
  return names.flatMap(({ at }) => (at ? excerpt(at, "name") : []));
}

function excerpt({ start, end }: Range, form: keyof typeof AROUND): Excerpt {
  return { start, end, ...AROUND[form] };
}
