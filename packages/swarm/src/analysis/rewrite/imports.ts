import { type EditTarget, membersOf } from "./edit.ts";
import { type Binding, bindingsOf } from "./import-bindings.ts";
import { indentAt, lineEnd, lineStart, type Span, splice, trimLines } from "./lines.ts";
import { commentsAbove } from "./preamble.ts";
import { commentLength, type Syntax, syntaxOf } from "./syntax.ts";

interface Existing {
  span: Span;
  bindings: Binding[];
}

/** Splits the import statements off the top of a source, with a package clause and the comments among them. */
export function takeImports(source: string, syntax: Syntax): { statements: string[]; rest: string } {
  const statements: string[] = [];
  let taken = 0;
  for (let at = 0; ; ) {
    const rest = source.slice(at).trimStart();
    const statement = syntax.importStatement.exec(rest)?.[0];
    const header = syntax.header?.exec(rest)?.[0];
    const length = (statement ?? header)?.length ?? commentLength(rest, syntax);
    if (length === 0) return { statements, rest: trimLines(source.slice(taken)) };
    at = source.length - rest.length + length;
    if (statement) statements.push(statement);
    if (!statement && !(header && syntax.name === "go")) continue;
    if (commentLength(source.slice(at, lineEnd(source, at)).trim(), syntax) > 0) at = lineEnd(source, at);
    taken = at;
  }
}

/** What the file lacks of these statements. A name that it has from elsewhere is not imported over. */
export function missingImports(target: EditTarget, statements: string[]): string[] {
  const syntax = syntaxOf(target.path);
  return statements.flatMap((statement) => {
    const bindings = bindingsOf(statement, syntax);
    // Go does not compile with an import that it does not use.
    const isUsed = ({ local }: Binding): boolean => syntax.name !== "go" || !local || target.text.includes(`${local}.`);
    const missing = bindings.filter((binding) => standingOf(target, binding) === "missing" && isUsed(binding));
    return missing.length === bindings.length ? [statement] : missing.map((binding) => binding.statement);
  });
}

/** Whether the file has this import, lacks it, or uses its name for something else. */
export function standingOf(target: EditTarget, binding: Binding): "present" | "missing" | "taken" {
  const known = existingImports(target).flatMap(({ bindings }) => bindings);
  const plain = (module: string): string => module.replace(/^node:|\.[cm]?[jt]sx?$/g, "");
  if (known.some(({ module, local }) => plain(module) === plain(binding.module) && local === binding.local))
    return "present";
  const defined = membersOf(target.parsed, 0).filter(({ type }) => type !== "method" && type !== "impl");
  const names = [...known.map(({ local }) => local), ...defined.map(({ name }) => name)];
  return binding.local && names.includes(binding.local) ? "taken" : "missing";
}

/** The file's text with one more import: in a statement for the same module, or in order among the others. */
export function withImport(target: EditTarget, binding: Binding): string {
  const { text } = target;
  const syntax = syntaxOf(target.path);
  const firstDefinition = membersOf(target.parsed, 0)[0]?.start ?? text.length;
  const leading = existingImports(target).filter(
    ({ span }) => span[0] < firstDefinition && indentAt(text, span[0]) === "",
  );
  const joined = syntax.name === "go" ? intoGoBlock(text, binding) : intoList(text, leading, binding);
  if (joined) return joined;
  const rank = (other: Binding): string => sortKey(other, syntax);
  const [first] = leading;
  const previous = leading.findLast(({ bindings: [other] }) => other && rank(other) <= rank(binding));
  const statement = inStyleOf(binding.statement, first && text.slice(...first.span), syntax);
  if (previous) return insertAt(text, lineEnd(text, previous.span[1]), `\n${statement}`);
  if (!first) return belowHeader(text, statement, syntax);
  // Comments that open the file are about the file. Others are about the import below them.
  return insertAt(text, commentsAbove(text, first.span[0]) || lineStart(text, first.span[0]), `${statement}\n`);
}

/** The end of the last line of a file's shebang, licence, docstring, package clause and the like, or 0. */
export function headerEnd(text: string, syntax: Syntax): number {
  let end = 0;
  for (let at = 0; ; ) {
    const rest = text.slice(at).trimStart();
    const header = syntax.header?.exec(rest)?.[0].length;
    const length = header ?? commentLength(rest, syntax);
    if (length === 0) return end;
    at = lineEnd(text, text.length - rest.length + length);
    // A comment that touches the code below it is about that code.
    const isOfFile = /^(?:#!|\/\/!|\/\/\/ *<|#.*coding[:=]|\/\/ *@(?:ts-(?:no)?check|flow))/.test(rest);
    if (header || isOfFile || /^\n?[ \t]*(?:\n|$)/.test(text.slice(at + 1, at + 200))) end = at;
  }
}

function existingImports({ text, parsed, path }: EditTarget): Existing[] {
  const syntax = syntaxOf(path);
  return parsed.constructs
    .filter(({ type, parent, qualifiedName }) => type === "import" && parent === 0 && qualifiedName !== "")
    .filter(({ start }) => syntax.name !== "rust" || indentAt(text, start) === "")
    .map(({ start, headStart, end }) => ({
      span: [start, end],
      bindings: bindingsOf(text.slice(headStart, end), syntax),
    }));
}

function intoList(text: string, leading: Existing[], { module, item, statement }: Binding): string | undefined {
  const keyword = (code: string): string | undefined => /^(?:import type|\w+)/.exec(code)?.[0];
  const home = leading.find(({ bindings }) =>
    bindings.some(
      (other) => other.module === module && /^\w/.test(other.item) && keyword(other.statement) === keyword(statement),
    ),
  );
  if (!home || !/^\w/.test(item)) return undefined;
  const code = text.slice(...home.span);
  if (/#|\/[/*]/.test(code)) return undefined;
  const close = code.search(statement.startsWith("from") ? /\)?$/ : /\}/);
  const list = code.slice(0, close).trimEnd();
  const separator = code.slice(list.length, close).includes("\n") ? `\n${indentAt(list, list.length)}` : " ";
  return insertAt(
    text,
    home.span[0] + list.length,
    list.endsWith(",") ? `${separator}${item},` : `,${separator}${item}`,
  );
}

function intoGoBlock(text: string, { module, statement }: Binding): string | undefined {
  const block = /^import \(\n((?:(?!\)).*\n)*)\)/m.exec(text);
  if (!block) return undefined;
  const start = block.index + "import (\n".length;
  const isStandard = (path: string): boolean => !/^[^/]*\./.test(path);
  const specs = [...(block[1] ?? "").matchAll(/^[ \t]*(?:[\w.]+ +)?"([^"]+)".*\n/gm)];
  const group = specs.filter(([, path = ""]) => isStandard(path) === isStandard(module));
  const line = `${indentAt(text, start + (specs[0]?.index ?? 0)) || "\t"}${statement.slice("import ".length)}\n`;
  const previous = group.findLast(([, path = ""]) => path < module);
  if (previous) return insertAt(text, start + previous.index + previous[0].length, line);
  if (group[0]) return insertAt(text, commentsAbove(text, start + group[0].index), line);
  const gap = specs.length > 0 ? "\n" : "";
  return isStandard(module)
    ? insertAt(text, start, line + gap)
    : insertAt(text, block.index + block[0].length - 1, gap + line);
}

function belowHeader(text: string, statement: string, syntax: Syntax): string {
  const end = headerEnd(text, syntax);
  const below = text.slice(end).replace(/^\n+/, "");
  const blank = /^\n*/.exec(text.slice(end))?.[0] ?? "";
  const usual = syntax.name === "python" && /^(?:def|class|async|@)/.test(below) ? "\n\n\n" : "\n\n";
  const gap = below === "" ? blank || (end === 0 ? "\n" : "") : blank.length > usual.length ? blank : usual;
  return (end === 0 ? "" : `${text.slice(0, end)}\n\n`) + statement + gap + below;
}

/** `__future__` first, then the standard library where its name shows it, and the project's own modules last. */
function sortKey({ module, statement }: Binding, { name }: Syntax): string {
  if (module === "__future__") return "0";
  if (/^(?:node:|std::)/.test(module)) return `1${module}`;
  if (/^(?:\.|crate::|super::|self::)/.test(module)) return `4${module}`;
  return `${name === "python" && statement.startsWith("from") ? 3 : 2}${module}`;
}

function inStyleOf(statement: string, neighbour: string | undefined, { name }: Syntax): string {
  if (name !== "script" || !neighbour) return statement;
  const quote = /["']/.exec(neighbour)?.[0] ?? '"';
  return statement.replace(/["']/g, quote).replace(/;?$/, neighbour.endsWith(";") ? ";" : "");
}

function insertAt(text: string, offset: number, piece: string): string {
  return splice(text, [offset, offset], piece);
}
