import type { Binding, EditingRules } from "./editing-rules.ts";
import { escapeRegExp } from "./lines.ts";

/** A statement that the language cannot take apart counts as one binding, of no name. */
export function bindingsOf(statement: string, { imports, lineComment }: EditingRules): Binding[] {
  const code = statement
    .replace(new RegExp(`(?:^|\\s)${escapeRegExp(lineComment)}.*`, "g"), "")
    .replace(/\\\n/g, " ")
    .trim();
  const found = imports?.bindings(code.replace(/\s+/g, " ")) ?? [];
  return found.length > 0 ? found : [{ module: code, item: "", local: "", statement: code }];
}

export function listItems(list: string): string[] {
  return list.split(",").flatMap((item) => item.trim() || []);
}

export function lastWord(text: string): string {
  return /[\w$]+$/.exec(text)?.[0] ?? "";
}
