// jsonc-parser's own `modify` reformats the lines around an edit and drops comments beside a removal.
// These edits use its parser, and touch nothing but the item and its comma, so that undoing one gives the file back.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { lineAt, SyntaxProblem } from "./text-file.ts";

/** The value at a path. Comments and trailing commas are allowed, and an empty file is an empty object. */
export function readJson(text: string, path: JSONPath): unknown {
  const root = parse(text);
  const node = root && findNodeAtLocation(root, path);
  return node && getNodeValue(node);
}

/** Adds a value under a new key, or at the end of an array if the path ends in -1. Missing parents are made. */
export function addJson(text: string, path: JSONPath, value: unknown): string {
  const root = parse(text);
  if (!root) return addJson(`${text}${/[^\n]$/.test(text) ? "\n" : ""}{}\n`, path, value);
  const [key = "", parentPath] = [path.at(-1), path.slice(0, -1)];
  const parent = findNodeAtLocation(root, parentPath);
  if (!parent) return addJson(text, parentPath, key === -1 ? [value] : { [key]: value });
  if (parent.type !== (key === -1 ? "array" : "object")) {
    const expected = key === -1 ? "a list" : "an object";
    throw new SyntaxProblem(lineAt(text, parent.offset), `expected "${parentPath.join(".")}" to be ${expected}.`);
  }
  const close = endOf(parent) - 1;
  const last = parent.children?.at(-1);
  const isOneLine = last !== undefined && !text.slice(parent.offset, close).includes("\n");
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", parent.offset) + 1))?.[0] ?? "";
  const written = isOneLine || key === -1 ? inline(value) : byKey(value, unit);
  const json = key === -1 ? written : `${JSON.stringify(key)}: ${written}`;
  const item = isOneLine ? ` ${json}` : `\n${json}`.replaceAll("\n", `\n${outer}${unit}`);
  const at = text.slice(0, close).trimEnd().length;
  const tail = isOneLine || text.slice(at, close).includes("\n") ? "" : `\n${outer}`;
  const hasComma = last && commaAfter(text, last) !== undefined;
  const added = `${text.slice(0, at)}${item}${hasComma ? "," : ""}${tail}${text.slice(at)}`;
  return last && !hasComma ? `${added.slice(0, endOf(last))},${added.slice(endOf(last))}` : added;
}

/** Removes what is at a path, and then each parent that is left with nothing in it, not even a comment. */
export function removeJson(text: string, path: JSONPath): string {
  const root = parse(text);
  const found = root && findNodeAtLocation(root, path);
  const item = found?.parent?.type === "property" ? found.parent : found;
  const parent = item?.parent;
  if (!item || !parent) return text;
  const inside = text.slice(parent.offset + 1, item.offset) + text.slice(endOf(item), endOf(parent) - 1);
  if (/^[\s,]*$/.test(inside)) {
    if (path.length > 1) return removeJson(text, path.slice(0, -1));
    return text.slice(0, parent.offset + 1) + text.slice(endOf(parent) - 1);
  }
  const previous = parent.children?.[parent.children.indexOf(item) - 1];
  const comma = commaAfter(text, item) ?? (previous && commaAfter(text, previous));
  // What follows on the item's line must not be drawn up into a comment on the line before.
  const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(item)));
  const start = text.slice(0, item.offset).replace(endsLine ? /(\r?\n)?[ \t]*$/ : /[ \t]*$/, "").length;
  const cut = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  return cut(0, start) + cut(endOf(item), text.length);
}

/** Undefined, which stands for no file, if nothing is left. */
export function unlessEmpty(before: string, after: string): string | undefined {
  return after !== before && after.trim() === "{}" ? undefined : after;
}

function inline(value: unknown): string {
  return JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, "")
    .replace(/\n */g, " ");
}

/** An object with one line for each key, so that the user has little to read. */
function byKey(value: unknown, unit: string): string {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return inline(value);
  const lines = Object.entries(value).map(([key, member]) => `${unit}${JSON.stringify(key)}: ${inline(member)}`);
  return `{\n${lines.join(",\n")}\n}`;
}

function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new SyntaxProblem(lineAt(text, error.offset), `this is not JSON: ${cause}.`);
  }
  if (root && root.type !== "object") throw new SyntaxProblem(lineAt(text, root.offset), "expected a JSON object.");
  if (root) refuseRepeatedKeys(text, root);
  return root;
}

/** Programs read the last of two equal keys, and an edit would go to the first. */
function refuseRepeatedKeys(text: string, object: Node, depth = 0): void {
  const seen = new Set<unknown>();
  for (const [key, value] of object.children?.map((property) => property.children ?? []) ?? []) {
    const matters = depth > 0 || ["hooks", "mcpServers"].includes(key?.value);
    if (!key || !matters) continue;
    if (seen.has(key.value))
      throw new SyntaxProblem(lineAt(text, key.offset), `"${key.value}" is there twice. Join the two.`);
    seen.add(key.value);
    if (depth === 0 && value?.type === "object") refuseRepeatedKeys(text, value, 1);
  }
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
