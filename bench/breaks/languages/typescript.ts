import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { execa } from "execa";
import * as edit from "../edits.ts";
import type { Edit, Language } from "../language.ts";

const FUNCTION = "function_declaration";
const METHOD = "class_body > method_definition";
const CONTRACT = "interface_body|class_body > method_signature|abstract_method_signature";
const HEIR = "class_declaration|abstract_class_declaration";
const CONSTANT = "lexical_declaration > variable_declarator > name:identifier";
const ARGUMENTS = "call_expression|new_expression > arguments";
const IMPORTED = "named_imports > import_specifier";

const gainParameter = edit.ofOwn(edit.append("extra: number", /\?:|=[^>]|\.\.\./));
const gainOptional = (parameter: string) => edit.ofOwn(edit.append(parameter, /\.\.\./));
const renameMethod = edit.when(({ text }) => text !== "constructor", edit.renameUsed);
const fromOwnModule = (change: Edit) =>
  edit.when(({ text, after }) => /^\w+$/.test(text) && /^[^}]*\} from ["']\./.test(after), change);
/** In a class whose head has one of these keywords. */
const inClassThat = (keyword: RegExp, change: Edit) =>
  edit.when(({ before }) => keyword.test([...before.matchAll(/^[\w ]*\bclass [^{]*/gm)].at(-1)?.[0] ?? ""), change);

export default {
  grammar: "typescript",
  projects: [
    { name: "@tanstack/query-core", version: "5.90.2", use: "tuning" },
    { name: "parchment", version: "3.0.0", use: "tuning" },
    { name: "mobx", version: "6.13.7", use: "held out" },
    { name: "prosemirror-model", version: "1.25.3", use: "held out" },
  ],

  async download({ name, version }, into) {
    const { stdout: tarball } = await execa("npm", ["pack", "--silent", `${name}@${version}`], { cwd: into });
    await execa("tar", ["xzf", tarball, "--strip-components=1", "package/src", "package/package.json"], { cwd: into });
    rmSync(join(into, tarball));
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, target: "es2022", module: "preserve" };
    writeFileSync(join(into, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }));
  },

  compiler: async (root) => ({
    async errors() {
      const tsc = join(CHECKOUT, "node_modules/.bin/tsc");
      const run = await execa(tsc, ["--pretty", "false", "--singleThreaded"], { cwd: root, reject: false });
      const found = [...run.stdout.matchAll(/^(src\/.+?)\((\d+),\d+\): error (TS\d+): (.*)/gm)];
      if (run.failed && found.length === 0) throw run;
      return found.map(([, path = "", line, code = "", message = ""]) => ({ path, line: Number(line), code, message }));
    },
  }),

  callables: [
    `${FUNCTION} > name:identifier`,
    `${HEIR} > name:type_identifier`,
    "method_definition|method_signature|abstract_method_signature > name:property_identifier",
  ],

  mutators: {
    function: [
      [`${FUNCTION} > name:identifier`, edit.renameUsed],
      [`${FUNCTION} > formal_parameters`, gainParameter],
    ],
    method: [
      [`${METHOD} > name:property_identifier`, renameMethod],
      [`${METHOD} > formal_parameters`, edit.when((site) => !edit.follows(/\b[gs]et /)(site), gainParameter)],
    ],
    contract: [
      [`${CONTRACT} > name:property_identifier`, renameMethod],
      [`${CONTRACT} > formal_parameters`, gainParameter],
    ],
    constant: [
      [`program > ${CONSTANT}`, edit.renameUsed],
      [`export_statement > ${CONSTANT}`, edit.renameUsed],
    ],
    field: [
      ["public_field_definition > name:property_identifier", edit.renameUsed],
      ["interface_body > property_signature > name:property_identifier", edit.renameUsed],
    ],
    call: [
      [ARGUMENTS, edit.ofOwn(edit.append("0"))],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
    ],
    variant: [["enum_body|enum_assignment > property_identifier", edit.renameUsed]],
    implementation: [
      [`${METHOD} > name:property_identifier`, inClassThat(/implements/, edit.ofRedeclared(renameMethod))],
      [
        `${METHOD} > formal_parameters`,
        inClassThat(
          /extends|implements/,
          edit.when(edit.follows(/^(?!.*\b[gs]et )/), edit.ofRedeclared(gainParameter)),
        ),
      ],
    ],
    import: [
      [IMPORTED, fromOwnModule(({ text }) => `${text}, ${text}Missing`)],
      [IMPORTED, fromOwnModule(({ text }) => `${text}Missing as ${text}`)],
    ],

    "optional-parameter": [
      [`${FUNCTION} > formal_parameters`, gainOptional("extra = 0")],
      [`${METHOD} > formal_parameters`, gainOptional("extra?: number")],
      [`${CONTRACT} > formal_parameters`, gainOptional("extra?: number")],
    ],
    "unused-renamed": [
      [`${FUNCTION} > name:identifier`, edit.renameUnused],
      ["method_definition|public_field_definition|property_signature > name:property_identifier", edit.renameUnused],
    ],
    "local-renamed": [
      [`${FUNCTION}|method_definition`, edit.renameThroughout(/\b(?:const|let) (\w+)/)],
      [`${FUNCTION}|method_definition`, edit.renameThroughout(/^[^(]*\((\w+):/)],
    ],
    "fitting-call": [
      [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\(([\w.]+, [\w.]+)\)$/, "(...([$1] as const))"))],
    ],
    "new-call": [["statement_block > expression_statement", edit.repeatCall]],
    "new-import": [[IMPORTED, fromOwnModule(({ text }) => `${text}, ${text} as ${text}Again`)]],
    "field-added": [
      ["class_body > public_field_definition", edit.lineAbove("extra = 0;")],
      ["interface_body > property_signature", edit.lineAbove("extra?: number;")],
      ["enum_body", edit.replace(/,?\s*\}$/, ", Extra = 99 }")],
    ],
    "method-added": [
      [METHOD, edit.lineAbove("extra(count: number): number { return count; }")],
      ["interface_body > method_signature", edit.lineAbove("extra?(count: number): number;")],
    ],
    "override-removed": [[METHOD, inClassThat(/extends/, edit.removeRedeclared(/(\w+)\(/))]],
    "looser-type": [
      ["required_parameter > type_annotation", edit.replace(/^: [\w.]+$/, ": any")],
      ["required_parameter > type_annotation", edit.replace(/^: (\w+)\[\]$/, ": Array<$1>")],
      [`${FUNCTION}|method_definition > return_type:type_annotation`, () => ""],
    ],
    layout: [
      ["formal_parameters|arguments", edit.breakLineInList],
      [METHOD, edit.misleadingComment("//")],
    ],
    body: [
      ["binary_expression", edit.flipComparison],
      ["statement_block > return_statement", edit.lineAbove("console.log([1, 2].map((item) => item + 1));")],
    ],
  },
} satisfies Language;
