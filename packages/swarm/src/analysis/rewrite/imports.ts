import { type EditTarget, membersOf } from "./edit.ts";
import { type Binding, commentLength, type EditingRules } from "./editing-rules.ts";
import { bindingsOf } from "./import-bindings.ts";
import { indentAt, insertAt, lineEnd, lineStart, trimLines } from "./lines.ts";
import type { Import } from "./move-import.ts";
import { commentsAbove } from "./preamble.ts";

/** Splits the import statements off the top of a source, with a package clause and the comments among them. */
export function takeImports(source: string, editing: EditingRules): { statements: string[]; rest: string } {
  const statements: string[] = [];
  let taken = 0;
  for (let at = 0; ; ) {
    const rest = source.slice(at).trimStart();
    const statement = editing.imports?.statement.exec(rest)?.[0];
    const header = editing.header?.exec(rest)?.[0];
    const length = (statement ?? header)?.length ?? commentLength(rest, editing);
    if (length === 0) return { statements, rest: trimLines(source.slice(taken)) };
    at = source.length - rest.length + length;
    if (statement) statements.push(statement);
    if (!statement && !(header && editing.imports?.dropsHeader)) continue;
    if (commentLength(source.slice(at, lineEnd(source, at)).trim(), editing) > 0) at = lineEnd(source, at);
    taken = at;
  }
}

/** What the file lacks of these statements. A name that it has from elsewhere is not imported over. */
export function missingImports(target: EditTarget, statements: string[]): string[] {
  const { editing } = target;
  return statements.flatMap((statement) => {
    const bindings = bindingsOf(statement, editing);
    const isUsed = (binding: Binding): boolean => editing.imports?.isUsed?.(binding, target.text) ?? true;
    const missing = bindings.filter((binding) => standingOf(target, binding) === "missing" && isUsed(binding));
    return missing.length === bindings.length ? [statement] : missing.map((binding) => binding.statement);
  });
}

/** Whether the file has this import, lacks it, or uses its name for something else. */
export function standingOf(target: EditTarget, binding: Binding): "present" | "missing" | "taken" {
  const known = existingImports(target).flatMap(({ bindings }) => bindings);
  const plain = (module: string): string => target.editing.imports?.plainModule?.(module) ?? module;
  if (known.some(({ module, local }) => plain(module) === plain(binding.module) && local === binding.local))
    return "present";
  const defined = membersOf(target.parsed, 0).filter(({ type }) => type !== "method" && type !== "impl");
  const names = [...known.map(({ local }) => local), ...defined.map(({ name }) => name)];
  return binding.local && names.includes(binding.local) ? "taken" : "missing";
}

/** The file's text with one more import: in a statement for the same module, or in order among the others. */
export function withImport(target: EditTarget, binding: Binding): string {
  const { text, editing } = target;
  const block = editing.blocks?.main(text);
  const { start = 0, end = text.length, indent = "" } = block ?? {};
  const firstDefinition = membersOf(target.parsed, 0).find((member) => member.start >= start)?.start ?? end;
  const leading = existingImports(target).filter(
    ({ span: [at] }) => at >= start && at < Math.min(firstDefinition, end) && indentAt(text, at) === indent,
  );
  const rules = editing.imports;
  const joined =
    rules?.intoBlock?.(text, binding) ?? (rules?.listEnd && intoList(text, leading, binding, rules.listEnd));
  if (joined) return joined;
  const rank = (other: Binding): string => `${rules?.group?.(other) ?? 0}${other.module}`;
  const [first] = leading;
  const previous = leading.findLast(({ bindings: [other] }) => other && rank(other) <= rank(binding));
  const statement = (first && rules?.inStyleOf?.(binding.statement, text.slice(...first.span))) ?? binding.statement;
  if (previous) return insertAt(text, Math.min(end, lineEnd(text, previous.span[1])), `\n${indent}${statement}`);
  if (block && (!first || lineStart(text, first.span[0]) < start)) {
    const gap = text.slice(start, end).trim() === "" || text[start] !== "\n" ? "" : "\n";
    return insertAt(text, start, `\n${indent}${statement}${text[start] === "\n" ? gap : "\n"}`);
  }
  if (!first) return belowHeader(text, statement, editing);
  // Comments that open the file are about the file. Others are about the import below them.
  return insertAt(
    text,
    commentsAbove(text, first.span[0]) || lineStart(text, first.span[0]),
    `${indent}${statement}\n`,
  );
}

/** The end of the last line of a file's shebang, licence, docstring, package clause and the like, or 0. */
export function headerEnd(text: string, editing: EditingRules): number {
  let end = 0;
  for (let at = 0; ; ) {
    const rest = text.slice(at).trimStart();
    const header = editing.header?.exec(rest)?.[0].length;
    const length = header ?? commentLength(rest, editing);
    if (length === 0) return end;
    at = lineEnd(text, text.length - rest.length + length);
    // A comment that touches the code below it is about that code.
    const isOfFile = rest.startsWith("#!") || editing.fileComment?.test(rest);
    if (header || isOfFile || /^\n?[ \t]*(?:\n|$)/.test(text.slice(at + 1, at + 200))) end = at;
  }
}

function existingImports({ text, parsed, editing }: EditTarget): Import[] {
  return parsed.constructs
    .filter(({ type, parent, qualifiedName }) => type === "import" && parent === 0 && qualifiedName !== "")
    .filter(({ start }) => !editing.imports?.onlyAtMargin || indentAt(text, start) === "")
    .map(({ start, headStart, end }) => ({
      span: [start, end],
      bindings: bindingsOf(text.slice(headStart, end), editing),
    }));
}

function intoList(
  text: string,
  leading: Import[],
  { module, item, listKind }: Binding,
  listEnd: RegExp,
): string | undefined {
  const home = leading.find(({ bindings }) =>
    bindings.some((other) => other.module === module && /^\w/.test(other.item) && other.listKind === listKind),
  );
  if (!home || !/^\w/.test(item)) return undefined;
  const code = text.slice(...home.span);
  if (/#|\/[/*]/.test(code)) return undefined;
  const close = code.search(listEnd);
  const list = code.slice(0, close).trimEnd();
  const separator = code.slice(list.length, close).includes("\n") ? `\n${indentAt(list, list.length)}` : " ";
  return insertAt(
    text,
    home.span[0] + list.length,
    list.endsWith(",") ? `${separator}${item},` : `,${separator}${item}`,
  );
}

function belowHeader(text: string, statement: string, editing: EditingRules): string {
  const end = headerEnd(text, editing);
  const below = text.slice(end).replace(/^\n+/, "");
  const blank = /^\n*/.exec(text.slice(end))?.[0] ?? "";
  const usual = editing.topGap?.above.test(below) ? editing.topGap.breaks : "\n\n";
  const gap = below === "" ? blank || (end === 0 ? "\n" : "") : blank.length > usual.length ? blank : usual;
  return (end === 0 ? "" : `${text.slice(0, end)}\n\n`) + statement + gap + below;
}
