import * as edit from "../edits.ts";
import * as gcc from "../gcc.ts";
import type { Edit, Language } from "../language.ts";

const METHOD = "function_declarator > declarator:field_identifier";
const METHOD_PARAMETERS = `field_declaration_list >> ${gcc.PARAMETERS}`;
const OUT_OF_LINE = "function_declarator > qualified_identifier > name:identifier";

/** Enough of each project to have callers, and little enough to compile in a second or two. */
const KEPT: Record<string, RegExp> = {
  "google/leveldb":
    /^(include\/leveldb\/\w+\.h|port\/\w+\.h|util\/(\w+\.h|(coding|bloom|hash|status)\.cc)|table\/(\w+\.h|(block|iterator|merger)\.cc))$/,
  "leethomason/tinyxml2": /^(tinyxml2\.(h|cpp)|xmltest\.cpp)$/,
};
const inVirtual = (change: Edit): Edit => edit.when(edit.follows(/\bvirtual\b/), change);

export default {
  grammar: "cpp",
  projects: [
    { name: "google/leveldb", version: "1.23", use: "tuning" },
    { name: "leethomason/tinyxml2", version: "10.0.0", use: "held out" },
  ],
  download: (project, into) => gcc.download(project, into, KEPT[project.name] ?? /\.(h|cc|cpp)$/),
  compiler: (root) => gcc.compiler(root, "g++", ["-std=c++11", "-DLEVELDB_PLATFORM_POSIX"]),
  alsoReads: { cpp: ["*.h"] },
  callables: [gcc.NAME, METHOD, OUT_OF_LINE],
  mutators: {
    ...gcc.mutators,
    method: [
      [METHOD, edit.renameUsed],
      [METHOD_PARAMETERS, gcc.gain("int extra")],
    ],
    contract: [
      [METHOD, inVirtual(edit.renameUsed)],
      [METHOD_PARAMETERS, inVirtual(gcc.gain("int extra"))],
    ],
    implementation: [...gcc.mutators.implementation, [OUT_OF_LINE, edit.rename]],
    "optional-parameter": [[METHOD_PARAMETERS, gcc.inDefinition(gcc.gain("int extra = 0"))]],
    "method-added": [
      [
        `field_declaration_list > function_definition`,
        (site) => edit.lineAbove(`void ${/(\w+)\(/.exec(site.text)?.[1]}(char, char, char, char, char) {}`)(site),
      ],
    ],
  },
} satisfies Language;
