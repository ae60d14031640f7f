import * as gcc from "../gcc.ts";
import type { Language } from "../language.ts";

/** Each project's library. */
const KEPT: Record<string, RegExp> = {
  "redis/hiredis": /^(?!test|ssl|hiredis_ssl)\w+\.[ch]$/,
  "yaml/libyaml": /^(src|include)\/\w+\.[ch]$/,
  "DaveGamble/cJSON": /^(cJSON\w*|test)\.[ch]$/,
};
/** GCC 14 made errors of these. */
const ERRORS = ["implicit-function-declaration", "implicit-int", "int-conversion", "incompatible-pointer-types"];
/** What libyaml's build would define. */
const VERSION = ["MAJOR=0", "MINOR=2", "PATCH=5", 'STRING="0.2.5"'].map((part) => `-DYAML_VERSION_${part}`);

export default {
  grammar: "c",
  projects: [
    { name: "redis/hiredis", version: "v1.2.0", use: "tuning" },
    { name: "yaml/libyaml", version: "0.2.5", use: "held out" },
    { name: "DaveGamble/cJSON", version: "v1.7.18", use: "held out" },
  ],
  download: (project, into) => gcc.download(project, into, KEPT[project.name] ?? /\.[ch]$/),
  compiler: (root) => gcc.compiler(root, "gcc", [...ERRORS.map((name) => `-Werror=${name}`), ...VERSION]),
  alsoReads: { c: ["*.h"] },
  callables: [gcc.NAME],
  mutators: gcc.mutators,
} satisfies Language;
