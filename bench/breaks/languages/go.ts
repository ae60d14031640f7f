import { cpSync } from "node:fs";
import { execa } from "execa";
import * as edit from "../edits.ts";
import type { Edit, Language, Site } from "../language.ts";

const FUNCTION = "function_declaration";
const METHOD = "method_declaration";
const PARAMETERS = "parameters:parameter_list";
const ARGUMENTS = "call_expression > argument_list";

/** Go's parameters are all named or all unnamed. */
const gain = (type: string): Edit =>
  edit.ofOwn((site) => edit.append(/^\(\)|\w [\w*[]/.test(site.text) ? `extra ${type}` : type, /\.\.\./)(site));
const isInInterface = (site: Site): boolean =>
  site.anywhere(new RegExp(`interface \\{[^}]*\\n\\t${site.text.startsWith("(") ? edit.owner(site) : site.text}\\(`));
/** The nearest thing to a variant is a constant in a group that counts with `iota`. */
const isVariant = ({ before, after }: Site): boolean =>
  /\biota\b/.test((/const \((?:(?!\n\)).)*$/s.exec(before)?.[0] ?? "") + after.slice(0, after.indexOf("\n")));
/** Go imports packages and not names, so the missing name is a qualified one. */
const ofOwnPackage = edit.when(({ text, before, anywhere }) => {
  const qualifier = /^(\w+)\.[A-Z]\w*$/.exec(text)?.[1];
  const isImported = new RegExp(`/${qualifier}(/v\\d+)?"$`, "m").test(before);
  return isImported && anywhere(new RegExp(`^package ${qualifier}$`, "m"));
}, edit.rename);

export default {
  grammar: "go",
  projects: [
    { name: "github.com/robfig/cron/v3", version: "v3.0.1", use: "tuning" },
    { name: "github.com/go-kit/log", version: "v0.2.1", use: "tuning" },
    { name: "github.com/hashicorp/go-memdb", version: "v1.3.4", use: "held out" },
    { name: "github.com/hashicorp/golang-lru/v2", version: "v2.0.7", use: "held out" },
  ],

  async download({ name, version }, into) {
    const { stdout } = await execa("go", ["mod", "download", "-json", `${name}@${version}`], { cwd: into });
    cpSync(JSON.parse(stdout).Dir, into, { recursive: true });
    await execa("chmod", ["-R", "u+w", into]);
  },

  async compiler(root) {
    await execa("go", ["mod", "download"], { cwd: root });
    const go = execa({ cwd: root, reject: false });
    return {
      async errors() {
        // Naming one check turns the others off, so that matters of style are no errors.
        const vet = await go`go vet -atomic ./...`;
        if (!vet.failed) return [];
        // vet names only a package's first error. The compiler names them all.
        const build = await go`go list -export -test -gcflags=-e ./...`;
        const lines = `${build.stderr}\n${vet.stderr}`.matchAll(/^(?:vet: )?(?:\.\/)?(\S+\.go):(\d+):\d+: (.*)/gm);
        const errors = [...lines].map(([, path = "", line, message = ""]) => ({
          path,
          line: Number(line),
          code: "",
          message,
        }));
        if (errors.length === 0) throw vet;
        return [...new Map(errors.map((error) => [`${error.path}:${error.line}`, error])).values()];
      },
    };
  },

  callables: [`${FUNCTION} > name:identifier`, `${METHOD}|method_elem > name:field_identifier`],

  mutators: {
    function: [
      [`${FUNCTION} > name:identifier`, edit.renameUsed],
      [`${FUNCTION} > ${PARAMETERS}`, gain("int")],
    ],
    method: [
      [`${METHOD} > name:field_identifier`, edit.renameUsed],
      [`${METHOD} > ${PARAMETERS}`, gain("int")],
    ],
    contract: [
      ["method_elem > name:field_identifier", edit.renameUsed],
      [`method_elem > ${PARAMETERS}`, gain("int")],
    ],
    constant: [
      [
        "source_file > const_declaration > const_spec > name:identifier",
        edit.when((site) => !isVariant(site), edit.renameUsed),
      ],
      ["source_file > var_declaration >> var_spec > name:identifier", edit.renameUsed],
    ],
    field: [["type_spec > struct_type >> field_declaration > name:field_identifier", edit.renameUsed]],
    call: [
      [ARGUMENTS, edit.ofOwn(edit.append("0", /\.\.\./))],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
    ],
    variant: [
      ["source_file > const_declaration > const_spec > name:identifier", edit.when(isVariant, edit.renameUsed)],
    ],
    implementation: [
      [`${METHOD} > name:field_identifier`, edit.when(isInInterface, edit.rename)],
      [`${METHOD} > ${PARAMETERS}`, edit.when(isInInterface, gain("int"))],
    ],
    import: [["selector_expression|qualified_type", ofOwnPackage]],

    "optional-parameter": [
      [`${FUNCTION} > ${PARAMETERS}`, gain("...int")],
      [`${METHOD} > ${PARAMETERS}`, gain("...int")],
    ],
    "unused-renamed": [
      [`${FUNCTION}|const_spec|var_spec > name:identifier`, edit.renameUnused],
      [`${METHOD}|field_declaration > name:field_identifier`, edit.renameUnused],
    ],
    "local-renamed": [
      [`${FUNCTION}|${METHOD}`, edit.renameThroughout(/\t(\w+) :=/)],
      [`${FUNCTION}|${METHOD}`, edit.renameThroughout(/^func .*?\w\((\w+) /)],
    ],
    "fitting-call": [
      [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\((\w+), (\w+)\)$/, "($2, $1)"))],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\((\w+)([,)])/, "(*(&$1)$2"))],
    ],
    "new-call": [["expression_statement", edit.repeatCall]],
    "new-import": [
      ["import_spec_list > import_spec", edit.when(({ text }) => text[0] === '"', edit.lineAbove("_ $&"))],
    ],
    "field-added": [["type_spec > struct_type >> field_declaration", edit.lineAbove("extra int")]],
    "method-added": [[METHOD, edit.replace(/^func \([^)]*\)/, "$& Extra(count int) int { return count }\n$&")]],
    "looser-type": [
      ["parameter_declaration", edit.replace(/^(\w+ )\[\]byte$/, "$1[]uint8")],
      [`${FUNCTION}|${METHOD} > result:type_identifier|pointer_type`, ({ text }) => `(_ ${text})`],
    ],
    layout: [
      ["parameter_list|argument_list", edit.breakLineInList],
      [`${FUNCTION}|${METHOD}`, edit.misleadingComment("//")],
    ],
    body: [
      ["binary_expression", edit.flipComparison],
      ["return_statement", edit.lineAbove('println(len("done"))')],
    ],
  },
} satisfies Language;
