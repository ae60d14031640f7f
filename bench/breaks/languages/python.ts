import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import * as edit from "../edits.ts";
import type { Edit, Language, Project, Site } from "../language.ts";
import { startPyright } from "../pyright.ts";

const PROJECTS: Project[] = [
  { name: "tenacity", version: "9.1.2", use: "tuning" },
  { name: "tomlkit", version: "0.13.3", use: "tuning" },
  { name: "h11", version: "0.16.0", use: "held out" },
  { name: "wsproto", version: "1.2.0", use: "held out" },
];

const FUNCTION = "module > function_definition";
const METHOD = "class_definition >> function_definition";
const CLASS_VARIABLE = "class_definition > block > expression_statement > assignment > left:identifier";
const ARGUMENTS = "call > argument_list";
const IMPORTED = "import_from_statement > dotted_name";

const gainParameter = edit.ofOwn(edit.append("extra: int", /[=*]/));
const gainOptional = (parameter: string) => edit.ofOwn(edit.append(parameter, /\*/));
const renameMethod = edit.when(({ text }) => !text.startsWith("__"), edit.renameUsed);
const classHead = ({ before }: Site): string => [...before.matchAll(/^ *class .*/gm)].at(-1)?.[0] ?? "";
const isInEnum = (site: Site): boolean => /Enum|Flag/.test(classHead(site));
const inSubclass = (change: Edit) => edit.when((site) => /\((?!(abc\.)?ABC\))/.test(classHead(site)), change);
const isAbstract = ({ before, after }: Site): boolean =>
  /abstractmethod\n[^\n]*$/.test(before.slice(-200)) ||
  /^(?:(?!\bdef ).)*?\n {8}raise NotImplementedError/s.test(after);
const concrete = (change: Edit) => edit.when((site) => !isAbstract(site), change);
const isSetInConstructor = ({ before }: Site): boolean =>
  before.endsWith("self.") && before.startsWith("def __init__", before.lastIndexOf("def "));
const fromOwnModule = (change: Edit) =>
  edit.when(({ before, after }) => {
    const module = /\bfrom ([\w.]+) import [\w\s,(]*$/.exec(before.slice(-600))?.[1];
    const owners = ["", ...PROJECTS.map(({ name }) => name)];
    return module !== undefined && owners.includes(module.split(".")[0] ?? "") && !after.startsWith(" as ");
  }, change);

export default {
  grammar: "python",
  projects: PROJECTS,

  /** Keeps the package without its tests, whose dependencies pyright would not have. */
  async download({ name, version }, into) {
    const sdist = join(into, "sdist");
    await execa`python3 -m pip download --no-deps --no-binary ${name} --dest ${sdist} ${name}==${version}`;
    await execa("tar", ["xzf", ...readdirSync(sdist), "--strip-components=1"], { cwd: sdist });
    const folder = existsSync(join(sdist, "src", name)) ? join(sdist, "src", name) : join(sdist, name);
    cpSync(folder, join(into, name), { recursive: true, filter: (path) => basename(path) !== "tests" });
    rmSync(sdist, { recursive: true });
    const config = { typeCheckingMode: "standard", pythonVersion: "3.11", pythonPlatform: "All" };
    writeFileSync(join(into, "pyrightconfig.json"), JSON.stringify(config));
  },

  compiler: startPyright,

  callables: ["function_definition|class_definition > name:identifier"],

  mutators: {
    function: [
      [`${FUNCTION} > name:identifier`, edit.renameUsed],
      [`${FUNCTION} > parameters`, gainParameter],
    ],
    method: [
      [`${METHOD} > name:identifier`, concrete(renameMethod)],
      [`${METHOD} > parameters`, concrete(gainParameter)],
    ],
    contract: [
      [`${METHOD} > name:identifier`, edit.when(isAbstract, edit.renameUsed)],
      [`${METHOD} > parameters`, edit.when(isAbstract, gainParameter)],
    ],
    constant: [["module > expression_statement > assignment > left:identifier", renameMethod]],
    field: [
      [CLASS_VARIABLE, edit.when((site) => !isInEnum(site), renameMethod)],
      ["assignment > left:attribute > attribute:identifier", edit.when(isSetInConstructor, renameMethod)],
    ],
    call: [
      [ARGUMENTS, edit.ofOwn(edit.append("0", /[=*]/))],
      [ARGUMENTS, edit.ofOwn(edit.dropLastArgument)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^(\((?:[\w.]+, )*\w+)=(?!=)/, "$1_missing="))],
      [ARGUMENTS, edit.ofOwn(edit.literalOfOtherType)],
    ],
    variant: [[CLASS_VARIABLE, edit.when(isInEnum, edit.renameUsed)]],
    implementation: [
      [`${METHOD} > parameters`, inSubclass(concrete(edit.ofRedeclared(gainParameter)))],
      [`${METHOD} > name:identifier`, inSubclass(concrete(edit.ofRedeclared(renameMethod)))],
    ],
    import: [
      [IMPORTED, fromOwnModule(({ text }) => `${text}, ${text}_missing`)],
      [IMPORTED, fromOwnModule(({ text }) => `${text}_missing as ${text}`)],
    ],

    "optional-parameter": [
      [`${FUNCTION} > parameters`, gainOptional("extra: int = 0")],
      [`${METHOD} > parameters`, gainOptional("*, extra: int = 0")],
      [`${METHOD} > parameters`, gainOptional("**extra: int")],
    ],
    "unused-renamed": [
      ["function_definition > name:identifier", edit.when(({ text }) => !text.startsWith("__"), edit.renameUnused)],
      ["assignment > left:identifier", edit.renameUnused],
    ],
    "local-renamed": [
      ["function_definition", edit.renameThroughout(/^ +(\w+) = /m)],
      [FUNCTION, edit.renameThroughout(/^def \w+\((\w+)/)],
    ],
    "fitting-call": [
      [ARGUMENTS, edit.ofOwn(edit.literalOfSameType)],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^\(([\w.]+, [\w.]+)\)$/, "(*($1))"))],
      [ARGUMENTS, edit.ofOwn(edit.replace(/^(\((?:[\w.]+, )*)(\w+)\)$/, "$1$2=$2)"))],
      [ARGUMENTS, edit.ofOwn(edit.replace(/, \w+=[\w.]+\)$/, ")"))],
    ],
    "new-call": [["block > expression_statement", edit.repeatCall]],
    "new-import": [[IMPORTED, fromOwnModule(({ text }) => `${text}, ${text} as ${text}_again`)]],
    "field-added": [
      ["class_definition > block > function_definition", edit.lineAbove("extra: int = 0")],
      [
        "block > expression_statement",
        edit.when(({ text }) => /^self\.\w+ = /.test(text), edit.lineAbove("self.extra = 0")),
      ],
    ],
    "method-added": [
      ["class_definition > block > function_definition", edit.lineAbove("def extra(self, count: int): return count")],
    ],
    "override-removed": [
      ["class_definition > block > function_definition", inSubclass(edit.removeRedeclared(/def (\w+)/))],
    ],
    "looser-type": [
      ["typed_parameter", edit.replace(/^(\w+): .*$/, "$1")],
      ["typed_parameter|function_definition > type", edit.replace(/^\w+$/, '"$&"')],
    ],
    layout: [
      ["parameters|argument_list", edit.breakLineInList],
      ["module|block > function_definition", edit.misleadingComment("#")],
    ],
    body: [
      ["comparison_operator", edit.flipComparison],
      ["return_statement", edit.lineAbove("print([item + 1 for item in (1, 2)])")],
    ],
  },
} satisfies Language;
