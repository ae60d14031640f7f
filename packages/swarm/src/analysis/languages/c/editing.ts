import { posix } from "node:path";
import { ancestors, folderOf, joinPath } from "../../model/paths.ts";
import { type Binding, type EditingRules, type MoveRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { SOURCE_FILE } from "./keywords.ts";

const moves: MoveRules = {
  specifier({ path, importer }) {
    // Only a header is included. A definition that moves between source files keeps its prototype.
    if (SOURCE_FILE.test(path)) return undefined;
    const roots = [folderOf(importer), ...ancestors(folderOf(importer)).map((above) => joinPath(above, "include"))];
    const root = roots.find((folder) => folder === "" || path.startsWith(`${folder}/`)) ?? folderOf(importer);
    return posix.relative(`/${root}`, `/${path}`);
  },
  moduleImport: () => undefined,
  nameImport: (specifier) => `#include "${specifier}"`,
};

export const cEditing: EditingRules = {
  lineComment: "//",
  // An arrow, or a later argument of a macro, as in `TAILQ_REMOVE(&all, item, link)`.
  memberLead: /(?:->|\b(?:[A-Z][A-Z\d_]+|offsetof|container_of|\w+_entry|\w*for_?each\w*)\((?:[^()]|\([^()]*\))*,)\s*$/,
  unit: "    ",
  moves,
  blockComment: SLASH_STAR_COMMENT,
  header: /^(?:#pragma once|#ifndef (\w+)\n#define \1\b(?![ \t]+\w))/,
  // The end of an include guard, with that of `extern "C"` before it.
  footer:
    /^(?=(?:#ifdef __cplusplus\n\}.*\n#endif.*\n\s*)?#endif.*\s*(?![\s\S]))(?<=^#ifndef \w+\n#define \w+ ?1?\n[\s\S]*)/m,
  imports: {
    statement: /^#[ \t]*include[ \t]*(?:"[^"\n]+"|<[^>\n]+>)/,
    bindings: (statement): Binding[] => [
      { module: /["<](.*)[">]/.exec(statement)?.[1] ?? "", item: "", local: "", statement },
    ],
    group: ({ statement }) => Number(statement.includes('"')),
  },
  visibility: /^static /,
  classEnd: "}",
  aroundMember: ["struct Around {\n", "};"],
  looseMethods: { code: /^\S.*::~?\w+\(/m, signature: /::~?\w+\(/ },
  demoFunction: "main",
  // A prototype stands beside its definition, and a version for one platform beside that for another.
  mayRepeat: ({ shape }) => shape !== null,
};
