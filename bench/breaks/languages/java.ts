import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import * as edit from "../edits.ts";
import type { CompilerError, Edit, Language, Site } from "../language.ts";

const SOURCES = "src/main/java";
const METHOD = "class_body|enum_body_declarations > method_declaration";
const DECLARED = "interface_body > method_declaration";
const ARGUMENTS = "method_invocation|object_creation_expression > argument_list";
const FIELD = "field_declaration|constant_declaration > variable_declarator > name:identifier";
const CALLABLE = "method_declaration|constructor_declaration";

const isStatic = edit.follows(/\bstatic\b/);
const isAbstract = edit.follows(/\babstract\b/);
const overrides = ({ before }: Site): boolean => /@Override\s[^{};]*$/.test(before.slice(-200));
const isPlain = (site: Site): boolean => !isStatic(site) && !isAbstract(site) && !overrides(site);
const gain = (parameter: string): Edit => edit.ofOwn(edit.append(parameter, /\.\.\./));
const isOwnImport = ({ text, anywhere }: Site): boolean =>
  anywhere(new RegExp(`^package ${/([a-z][\w.]*?)\.[A-Z]/.exec(text)?.[1]};`, "m"));

export default {
  grammar: "java",
  projects: [
    { name: "stleary/JSON-java", version: "20240303", use: "tuning" },
    { name: "java-diff-utils/java-diff-utils", version: "java-diff-utils-parent-4.12", use: "tuning" },
    { name: "square/javapoet", version: "javapoet-1.13.0", use: "held out" },
    { name: "apache/commons-cli", version: "rel/commons-cli-1.10.0", use: "held out" },
  ],

  /** Only the main sources, since the tests need libraries. */
  async download({ name, version }, into) {
    const clone = `${into}.git`;
    await execa("git", ["clone", "--quiet", "--depth=1", `--branch=${version}`, `https://github.com/${name}`, clone]);
    const module = ["", basename(name)].find((folder) => existsSync(join(clone, folder, SOURCES))) ?? "";
    cpSync(join(clone, module, SOURCES), into, { recursive: true });
  },

  async compiler(root) {
    const program = fileURLToPath(new URL("../Javac.java", import.meta.url));
    const options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
    const javac = execa("java", [...options, program], { cwd: root, buffer: false, stderr: "inherit", reject: false });
    const lines = createInterface({ input: javac.stdout })[Symbol.asyncIterator]();
    return {
      async errors() {
        javac.stdin.write("\n");
        const errors: CompilerError[] = [];
        for (;;) {
          const { value, done } = await lines.next();
          if (done) throw new Error("javac ended before it answered. It needs a JDK of version 17 or later.");
          if (value === "") return errors;
          const [path = "", line, code = "", message = ""] = value.split("\t");
          errors.push({ path, line: Number(line), code, message });
        }
      },
      close: () => javac.stdin.end(),
    };
  },

  callables: [`${CALLABLE}|class_declaration > name:identifier`],

  mutators: {
    function: [
      [`${METHOD} > name:identifier`, edit.when(isStatic, edit.renameUsed)],
      [`${METHOD} > formal_parameters`, edit.when(isStatic, gain("int extra"))],
      ["constructor_declaration > formal_parameters", gain("int extra")],
    ],
    method: [
      [`${METHOD} > name:identifier`, edit.when(isPlain, edit.renameUsed)],
      [`${METHOD} > formal_parameters`, edit.when(isPlain, gain("int extra"))],
    ],
    contract: [
      [`${DECLARED} > name:identifier`, edit.renameUsed],
      [`${DECLARED} > formal_parameters`, gain("int extra")],
      [`${METHOD} > name:identifier`, edit.when(isAbstract, edit.renameUsed)],
    ],
    constant: [[FIELD, edit.when(isStatic, edit.renameUsed)]],
    field: [[FIELD, edit.when((site) => !isStatic(site), edit.renameUsed)]],
    call: [
      [ARGUMENTS, edit.ofOwn(edit.append("0"))],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
    ],
    variant: [["enum_constant > name:identifier", edit.renameUsed]],
    implementation: [
      [`${METHOD} > name:identifier`, edit.ofRedeclared(edit.when((site) => !isStatic(site), edit.rename))],
      [`${METHOD} > formal_parameters`, edit.ofRedeclared(edit.when(overrides, gain("int extra")))],
    ],
    import: [["import_declaration > scoped_identifier", edit.when(isOwnImport, edit.rename)]],

    "optional-parameter": [[`${CALLABLE} > formal_parameters`, gain("int... extra")]],
    "unused-renamed": [
      ["method_declaration > name:identifier", edit.renameUnused],
      [FIELD, edit.renameUnused],
    ],
    "local-renamed": [
      [CALLABLE, edit.renameThroughout(/\n\s*[A-Z]\w* (\w+) = /)],
      [CALLABLE, edit.renameThroughout(/^[^(]*\(\s*(?:final )?\w+ (\w+)/)],
    ],
    "fitting-call": [
      [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\(\s*(\w+), (\w+)\s*\)$/, "($2, $1)"))],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\(\s*\w+(?=\s*[,)])/, "(null"))],
    ],
    "new-call": [["expression_statement", edit.repeatCall]],
    "new-import": [["import_declaration", edit.replace(/^(import [\w.]+)\.\w+;$/, "$1.*;\n$&")]],
    "field-added": [
      ["field_declaration", edit.lineAbove("int extra;")],
      ["enum_constant", edit.replace(/^\w+(.*)$/, "EXTRA$1, $&")],
    ],
    "method-added": [
      [METHOD, edit.lineAbove("int extra(int count) { return count; }")],
      [METHOD, (site) => edit.lineAbove(`void ${/(\w+)\(/.exec(site.text)?.[1]}(Thread extra) {}`)(site)],
    ],
    "override-removed": [[METHOD, edit.removeRedeclared(/^@Override\s[^(]*?(\w+)\(/)]],
    "looser-type": [
      ["formal_parameter > type:type_identifier", edit.replace(/^String$/, "CharSequence")],
      ["formal_parameter > type:generic_type", edit.replace(/^(List|Set)</, "java.util.Collection<")],
      ["formal_parameter > type:integral_type", edit.replace(/^int$/, "long")],
    ],
    layout: [
      ["formal_parameters|argument_list", edit.breakLineInList],
      [CALLABLE, edit.misleadingComment("//")],
    ],
    body: [
      ["binary_expression", edit.flipComparison],
      ["return_statement", edit.lineAbove('System.out.println("done".length());')],
    ],
  },
} satisfies Language;
