import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { npmTool } from "../cache.ts";
import * as edit from "../edits.ts";
import type { CompilerError, Edit, Language } from "../language.ts";
import typescript from "./typescript.ts";

/** A file with an error that names the round, so that an answer is known to have seen the latest edit. */
const ROUND_FILE = "round.ts";

const FUNCTION = "function_declaration";
const CONSTANT = "program > lexical_declaration > variable_declarator > name:identifier";
const ARGUMENTS = "call_expression|new_expression > arguments";
const PROP = "type_arguments > object_type > property_signature";
const TAG_NAME = "(html) start_tag|self_closing_tag > tag_name";
const ATTRIBUTE = "(html) start_tag|self_closing_tag > attribute";

const inComponent = (change: Edit) => edit.when(({ before }) => before.includes("<script"), change);
const inProps = (change: Edit) => edit.when(({ before }) => /defineProps<\{[^}]*$/.test(before), change);
/** For a tag's name or one of its attributes, if the file imports that component. */
const ofOwnTag = (change: Edit) =>
  edit.when(({ before, text, after }) => {
    const tag = [...(before + text).matchAll(/<([\w-]+)/g)].at(-1)?.[1];
    return new RegExp(`import ${tag} from ["']\\.`).test(before + after);
  }, change);
const ofScripts = (kind: keyof typeof typescript.mutators) =>
  typescript.mutators[kind].map(([selector, change]): [string, Edit] => [selector, inComponent(change)]);

export default {
  grammar: "typescript",
  projects: [
    { name: "vue-sonner", version: "2.0.9", use: "tuning" },
    { name: "@vue/theme", version: "2.4.0", use: "held out" },
    { name: "@slidev/client", version: "0.49.29", use: "held out" },
  ],

  async download({ name, version }, into) {
    const { stdout: tarball } = await execa("npm", ["pack", "--silent", `${name}@${version}`], { cwd: into });
    const sources = ["--exclude=package/lib", "--wildcards", "*.vue", "*.ts", "package/package.json"];
    await execa("tar", ["xzf", tarball, "--strip-components=1", ...sources], { cwd: into });
    rmSync(join(into, tarball));
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, target: "es2022", module: "preserve" };
    writeFileSync(join(into, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  },

  /** A fresh run takes many times as long as a watcher's next round. */
  async compiler(root) {
    const tools = await npmTool("vue-tsc", "3.1.8", "typescript@5.9.3", "vue@3.5.25");
    symlinkSync(tools, join(root, "node_modules"));
    let round = 0;
    const markRound = () => writeFileSync(join(root, ROUND_FILE), `round${++round};\n`);
    markRound();
    const args = [join(tools, "vue-tsc/bin/vue-tsc.js"), "--watch", "--preserveWatchOutput", "--pretty", "false"];
    const watcher = execa(process.execPath, args, { cwd: root, reject: false, buffer: false });
    const lines = watcher[Symbol.asyncIterator]();
    return {
      async errors() {
        markRound();
        let found: CompilerError[] = [];
        for (let next = await lines.next(); !next.done; next = await lines.next()) {
          const [, path, line, code = "", message = ""] =
            /^(.+?)\((\d+),\d+\): error (TS\d+): (.*)/.exec(next.value) ?? [];
          if (path) found.push({ path, line: Number(line), code, message });
          if (!next.value.includes("Watching for file changes")) continue;
          const own = found.filter((error) => error.path !== ROUND_FILE);
          if (found.some((error) => error.message.includes(`'round${round}'`))) return own;
          found = [];
        }
        throw new Error(`vue-tsc ended: ${(await watcher).message}`);
      },
      close: () => void watcher.kill(),
    };
  },

  // ast-grep reads the scripts in an HTML file.
  alsoReads: { html: ["*.vue"] },
  callables: typescript.callables,

  mutators: {
    function: typescript.mutators.function,
    constant: [[CONSTANT, inComponent(edit.renameUsed)]],
    call: ofScripts("call"),
    import: ofScripts("import"),
    prop: [
      [PROP, inProps(edit.lineAbove("extra: number"))],
      [`${PROP} > name:property_identifier`, inProps(edit.renameUsed)],
      [PROP, inProps(edit.replace(/^(\w+)\?:/, "$1:"))],
    ],
    tag: [
      [
        ATTRIBUTE,
        ofOwnTag(
          edit.when(
            ({ text }) => /^:(?!key|class|style)/.test(text),
            () => "",
          ),
        ),
      ],
      [ATTRIBUTE, ofOwnTag(edit.replace(/^(:(?!key|class|style)[\w-]+)=/, "$1-two="))],
    ],

    "optional-parameter": [[`${FUNCTION} > formal_parameters`, edit.ofOwn(edit.append("extra = 0", /\.\.\./))]],
    "local-renamed": [[FUNCTION, inComponent(edit.renameThroughout(/(?:\b(?:const|let) |\()(\w+)/))]],
    "fitting-call": [[ARGUMENTS, inComponent(edit.literalOfSameType)]],
    "new-call": ofScripts("new-call"),
    "new-import": ofScripts("new-import"),
    "optional-prop": [
      [PROP, inProps(edit.lineAbove("extra?: number"))],
      [PROP, inProps(edit.replace(/^(\w+):/, "$1?:"))],
    ],
    "fitting-tag": [
      [TAG_NAME, ofOwnTag(({ text }) => `${text} data-extra="1" title="More"`)],
      [ATTRIBUTE, ofOwnTag(edit.replace(/^:(\w+)="([^"]+)"$/, 'v-bind="{ $1: $2 }"'))],
      [ATTRIBUTE, ofOwnTag(() => "")],
    ],
    layout: [
      [ATTRIBUTE, ofOwnTag(({ text }) => `\n      ${text.replace(/^:/, "v-bind:")}`)],
      ["formal_parameters|arguments", inComponent(edit.breakLineInList)],
    ],
    body: ofScripts("body"),
  },
} satisfies Language;
