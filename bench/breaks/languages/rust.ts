import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import * as edit from "../edits.ts";
import type { CompilerError, Edit, Language, Site } from "../language.ts";

const FUNCTION = "source_file > function_item";
const METHOD = "impl_item > declaration_list > function_item";
const CONTRACT = "trait_item > declaration_list > function_item|function_signature_item";
const ARGUMENTS = "call_expression > arguments";

const gainParameter = edit.ofOwn(edit.append("extra: u8"));
const implHead = (before: string): string => [...before.matchAll(/^ *impl\b[^{]*/gm)].at(-1)?.[0] ?? "";
const inherent = (change: Edit) => edit.when(({ before }) => !implHead(before).includes(" for "), change);
const OWN_USE = /^use ((?:crate|super|self)::(?:\w+::)*)(\w+);$/;
const inOwnUseList = (change: Edit) => edit.when(edit.follows(/use (crate|super|self)::/), change);

/** Whether the `impl` around a site is of a trait that the project declares. */
function isOfDeclaredTrait({ before, anywhere }: Site): boolean {
  const trait = /(\w+)(?:<.*>)? for /.exec(implHead(before))?.[1];
  return trait !== undefined && anywhere(new RegExp(`\\btrait ${trait}\\b`));
}

interface Span {
  file_name: string;
  line_start: number;
  is_primary: boolean;
  expansion: { span: Span } | null;
}

/** The place of an error inside a macro, then that of each call that led there. */
const withCallers = (span: Span): Span[] => [span, ...(span.expansion ? withCallers(span.expansion.span) : [])];

function errorsIn(json: string): CompilerError[] {
  const { reason, message } = JSON.parse(json);
  if (reason !== "compiler-message" || message.level !== "error") return [];
  const spans: Span[] = message.spans;
  return spans
    .filter((span) => span.is_primary)
    .flatMap(withCallers)
    .map((span) => ({
      path: span.file_name,
      line: span.line_start,
      code: message.code?.code ?? "",
      message: message.message,
    }));
}

export default {
  grammar: "rust",
  projects: [
    { name: "codespan-reporting", version: "0.11.1", use: "tuning" },
    { name: "json", version: "0.12.4", use: "tuning" },
    { name: "yaml-rust", version: "0.4.5", use: "held out" },
    { name: "xml-rs", version: "0.8.20", use: "held out" },
  ],

  /** Keeps the library alone, so that the compiler sees all that Remora does and needs few dependencies. */
  async download({ name, version }, into) {
    await execa("cargo", ["info", `${name}@${version}`], { cwd: into });
    const registries = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
    const crate = readdirSync(registries)
      .map((registry) => join(registries, registry, `${name}-${version}`))
      .find(existsSync);
    if (!crate) throw new Error(`cargo did not unpack ${name} ${version} under ${registries}`);
    cpSync(join(crate, "src"), join(into, "src"), { recursive: true });
    const tables = readFileSync(join(crate, "Cargo.toml"), "utf8").split(/^(?=\[)/m);
    const kept = tables.filter((table) => !/^\[(dev-dependencies|\[(test|example|bench)\])/.test(table));
    writeFileSync(join(into, "Cargo.toml"), kept.join(""));
    writeFileSync(join(into, "README.md"), "");
  },

  compiler: async (root) => ({
    async errors() {
      const cargo = execa({ cwd: root, reject: false, env: { RUSTFLAGS: "--cap-lints allow" } });
      const run = await cargo`cargo check --tests --message-format json`;
      const errors = run.stdout.split("\n").filter(Boolean).flatMap(errorsIn);
      if (run.failed && errors.length === 0) throw run;
      return errors;
    },
  }),

  callables: ["function_item|function_signature_item > name:identifier"],

  mutators: {
    function: [
      [`${FUNCTION} > name:identifier`, edit.renameUsed],
      [`${FUNCTION} > parameters`, gainParameter],
    ],
    method: [
      [`${METHOD} > name:identifier`, inherent(edit.renameUsed)],
      [`${METHOD} > parameters`, inherent(gainParameter)],
    ],
    contract: [
      [`${CONTRACT} > name:identifier`, edit.renameUsed],
      [`${CONTRACT} > parameters`, gainParameter],
    ],
    constant: [["const_item|static_item > name:identifier", edit.renameUsed]],
    field: [["field_declaration > name:field_identifier", edit.renameUsed]],
    call: [
      [ARGUMENTS, edit.ofOwn(edit.append("0"))],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
    ],
    variant: [["enum_variant > name:identifier", edit.renameUsed]],
    implementation: [
      [`${METHOD} > name:identifier`, edit.when(isOfDeclaredTrait, edit.rename)],
      [`${METHOD} > parameters`, edit.when(isOfDeclaredTrait, gainParameter)],
    ],
    import: [
      ["use_declaration", edit.replace(OWN_USE, "use $1{$2, $2Missing};")],
      ["use_list > identifier", inOwnUseList(({ text }) => `${text}Missing as ${text}`)],
    ],

    "unused-renamed": [["function_item|const_item|enum_variant > name:identifier", edit.renameUnused]],
    "local-renamed": [
      ["function_item", edit.renameThroughout(/\blet (?:mut )?([a-z]\w*) =/)],
      ["function_item", edit.renameThroughout(/^[^{]*?[( ]([a-z]\w*): /)],
    ],
    "fitting-call": [
      [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\((\w+)([,)])/, "((|item, _| item)($1, 0)$2"))],
      ["call_expression", edit.replace(/^self\.(\w+)\((?=\w)/, "Self::$1(self, ")],
    ],
    "new-call": [["expression_statement", edit.when(({ text }) => text.endsWith(";"), edit.repeatCall)]],
    "new-import": [
      ["use_declaration", edit.replace(OWN_USE, "use $1{$2, $2 as $2Again};")],
      ["use_list > identifier", inOwnUseList(({ text }) => `${text}, ${text} as ${text}Again`)],
    ],
    "field-added": [["enum_variant", edit.lineAbove("Extra,")]],
    "method-added": [
      [METHOD, inherent(edit.lineAbove("fn extra(&self, count: u8) -> u8 { count }"))],
      [CONTRACT, edit.lineAbove("fn extra(&self, count: u8) -> u8 { count }")],
    ],
    "override-removed": [[METHOD, edit.when(isOfDeclaredTrait, edit.removeRedeclared(/fn (\w+)/))]],
    "looser-type": [
      ["parameter", edit.replace(/^\w+: /, "mut $&")],
      ["parameter", edit.replace(/: &(?=\w)/, ": &'_ ")],
      [`${METHOD} > return_type:type_identifier`, edit.when(edit.follows(/fn (new|from|default)\b/), () => "Self")],
    ],
    layout: [
      ["parameters|arguments", edit.breakLineInList],
      ["function_item", edit.misleadingComment("//")],
    ],
    body: [
      ["binary_expression", edit.flipComparison],
      ["let_declaration", edit.lineAbove('let _ = "done".len();')],
    ],
  },
} satisfies Language;
