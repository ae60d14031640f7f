// Compares the definitions of a language with those of Universal Ctags. See docs/graph.md.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { indexFolder } from "./index-folder.ts";

const C_KINDS = ["function", "prototype", "struct", "union", "enum", "typedef"];

/** Ctags' name for each language, and its kinds of what Remora makes an agent of. */
const LANGUAGES: Record<string, { files: RegExp; name: string; kinds: string[] }> = {
  java: { files: /\.java$/, name: "Java", kinds: ["class", "interface", "enum", "annotation", "method"] },
  c: { files: /\.[ch]$/, name: "C", kinds: C_KINDS },
  cpp: { files: /\.(h|hpp|cc|cpp)$/, name: "C++", kinds: [...C_KINDS, "class"] },
  ruby: { files: /\.rb$/, name: "Ruby", kinds: ["class", "module", "method", "singletonMethod"] },
  php: { files: /\.php$/, name: "PHP", kinds: ["class", "interface", "trait", "function"] },
  csharp: { files: /\.cs$/, name: "C#", kinds: ["class", "interface", "struct", "enum", "method"] },
  shell: { files: /\.(ba)?sh$/, name: "Sh", kinds: ["function"] },
};

const { positionals, values } = parseArgs({ allowPositionals: true, options: { list: { type: "boolean" } } });
const [name = "", root] = positionals;
const language = LANGUAGES[name];
if (!language || !root) {
  console.error(`Usage: outlines.ts <${Object.keys(LANGUAGES).join("|")}> FOLDER [--list]`);
  process.exit(2);
}

/** The two spell operators and destructors differently. */
const placeOf = (path: string, line: number, name: string): string =>
  `${path}:${line} ${name.replace(/^(operator\b\s*|~)/, "")}`;

const { files } = await indexFolder(root, language.files);
const ours = new Set(
  [...files].flatMap(([path, { constructs }]) =>
    constructs.flatMap(({ type, name, nameLine }) =>
      type === "file" || type === "import" ? [] : placeOf(path, nameLine, name),
    ),
  ),
);
const output = execFileSync(
  "ctags",
  ["--options=NONE", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "--sort=no"].concat(
    `--language-force=${language.name}`,
    ["--kinds-C=+p", "--kinds-C++=+p", "-L", "-"],
  ),
  { cwd: root, input: [...files.keys()].join("\n"), encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" },
);
const theirs = new Set(
  output.split("\n").flatMap((line) => {
    const tag: { path: string; line: number; name: string; kind: string } | undefined = line && JSON.parse(line);
    return tag && language.kinds.includes(tag.kind) ? placeOf(tag.path, tag.line, tag.name) : [];
  }),
);

const missed = [...theirs].filter((place) => !ours.has(place));
const besides = [...ours].filter((place) => !theirs.has(place));
const unparsed = [...files].flatMap(([path, { errors, firstErrorLine }]) =>
  errors ? `${path}:${firstErrorLine}` : [],
);
console.log(`${theirs.size} definitions in ${files.size} files, of which ${unparsed.length} do not parse whole`);
console.log(`  ${missed.length} missed, ${besides.length} found besides`);
for (const [title, places] of values.list ? Object.entries({ missed, besides, unparsed }) : []) {
  for (const place of places) console.log(`    ${title} ${place}`);
}
