// What C and C++ share: their projects come from git, GCC judges them, and most changes read the same.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { execa } from "execa";
import * as edit from "./edits.ts";
import type { Compiler, CompilerError, Edit, Language, Project } from "./language.ts";

/** Takes the files that match `kept` from a project's tag on GitHub. */
export async function download({ name, version }: Project, into: string, kept: RegExp): Promise<void> {
  const clone = join(into, "clone");
  await execa("git", ["clone", "--quiet", "--depth=1", `--branch=${version}`, `https://github.com/${name}`, clone]);
  const { stdout } = await execa("git", ["ls-files"], { cwd: clone });
  for (const path of stdout.split("\n").filter((each) => kept.test(each))) {
    mkdirSync(dirname(join(into, path)), { recursive: true });
    cpSync(join(clone, path), join(into, path));
  }
  rmSync(clone, { recursive: true });
}

/** Compiles each source file again only when it, or a header that it includes, has changed. */
export async function compiler(root: string, program: string, flags: string[]): Promise<Compiler> {
  const run = (...args: string[]) =>
    execa(program, ["-I.", "-Iinclude", ...flags, ...args], { cwd: root, reject: false, env: { LC_ALL: "C" } });
  const sources = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => /\.c(c|pp)?$/.test(path));
  const inputs = new Map<string, string[]>();
  for (const source of sources) {
    const rule = await run("-MM", "-MG", source);
    if (rule.failed) throw rule;
    inputs.set(
      source,
      rule.stdout
        .split(/[\s\\]+/)
        .slice(1)
        .filter(Boolean),
    );
  }
  const verdicts = new Map<string, CompilerError[]>();

  async function errorsOf(source: string, paths: string[]): Promise<CompilerError[]> {
    const key = paths
      .reduce((hash, path) => hash.update(readFileSync(join(root, path))), createHash("sha256"))
      .digest("hex");
    const known = verdicts.get(key);
    if (known) return known;
    const { stderr } = await run("-fsyntax-only", source);
    const errors = [...stderr.matchAll(/^([^/\s:][^\s:]*):(\d+):\d+: (?:fatal )?error: (.*)/gm)].map(
      ([, path = "", line, message = ""]) => ({ path: normalize(path), line: Number(line), code: "", message }),
    );
    verdicts.set(key, errors);
    return errors;
  }

  return {
    async errors() {
      const errors: CompilerError[] = [];
      for (const [source, paths] of inputs) errors.push(...(await errorsOf(source, paths)));
      return [...new Map(errors.map((error) => [`${error.path}:${error.line}`, error])).values()];
    },
  };
}

const ARGUMENTS = "call_expression > argument_list";
export const PARAMETERS = "function_declarator > parameters:parameter_list";
export const NAME = "function_declarator > declarator:identifier";
const FIELD = "field_declaration > declarator:field_identifier";

export const gain = (parameter: string): Edit =>
  edit.ofOwn((site) => (site.text === "(void)" ? `(${parameter})` : edit.append(parameter, /\.\.\.|=/)(site)));
/** For a name or a list of parameters, by what comes after the list. */
export const inPrototype = (change: Edit): Edit => edit.when(({ after }) => /^[^;{]*;/.test(after), change);
export const inDefinition = (change: Edit): Edit => edit.when(({ after }) => /^[^;{]*\{/.test(after), change);

export const mutators = {
  function: [
    [NAME, edit.renameUsed],
    [PARAMETERS, inPrototype(gain("int extra"))],
  ],
  constant: [
    ["preproc_def|preproc_function_def > name:identifier", edit.renameUsed],
    ["type_definition > declarator:type_identifier", edit.renameUsed],
    ["translation_unit > declaration > init_declarator > declarator:identifier", edit.renameUsed],
  ],
  field: [
    [FIELD, edit.renameUsed],
    ["field_declaration > pointer_declarator > declarator:field_identifier", edit.renameUsed],
  ],
  call: [
    [ARGUMENTS, edit.ofOwn(edit.append("0"))],
    [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
    [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
  ],
  variant: [["enumerator > name:identifier", edit.renameUsed]],
  implementation: [[PARAMETERS, inDefinition(gain("int extra"))]],
  // No name is imported, so it is the file that is missing.
  import: [["preproc_include > path:string_literal", edit.replace(/\.h"$/, '2.h"')]],

  "unused-renamed": [
    ["preproc_def|enumerator > name:identifier", edit.renameUnused],
    [FIELD, edit.renameUnused],
  ],
  "local-renamed": [
    ["function_definition", edit.renameThroughout(/^\s+(?:int|size_t|char) \*?(\w+)(?: =|;)/m)],
    ["function_definition", edit.renameThroughout(/^[^(]*\((?:const )?\w+[ *]+(\w+)[,)]/)],
  ],
  "fitting-call": [
    [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
    [ARGUMENTS, edit.ofOwn(edit.replace(/^\((\w+)([,)])/, "(($1)$2"))],
  ],
  "new-call": [["compound_statement > expression_statement", edit.repeatCall]],
  "new-import": [["preproc_include", ({ text }) => `#include <limits.h>\n${text}`]],
  "field-added": [
    ["field_declaration_list > field_declaration", edit.lineAbove("int extra;")],
    ["enumerator_list > enumerator", edit.lineAbove("EXTRA,")],
  ],
  "looser-type": [
    ["parameter_declaration", edit.replace(/^(int|size_t) (\w+)$/, "const $1 $2")],
    ["parameter_declaration", edit.replace(/^int (\w+)$/, "signed $1")],
    ["parameter_declaration", edit.replace(/^const char ?\* ?(\w+)$/, "char const $1[]")],
  ],
  layout: [
    ["parameter_list|argument_list", edit.breakLineInList],
    ["function_definition", edit.misleadingComment("//")],
    [
      "function_definition",
      (site) => edit.lineAbove(`#if 0\n${/(\w+)\(/.exec(site.text)?.[1]}(1, 2, 3, 4, 5);\n#endif`)(site),
    ],
  ],
  body: [
    ["binary_expression", edit.flipComparison],
    ["compound_statement > return_statement", edit.lineAbove('(void) sizeof("done");')],
  ],
} satisfies Language["mutators"];
