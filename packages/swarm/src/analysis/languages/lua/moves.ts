import type { MoveRules } from "../../rewrite/editing-rules.ts";

export const luaMoves: MoveRules = {
  specifier: ({ path }) =>
    path
      .replace(/^(?:.*?\/)??(?:lua|src|lib)\//, "")
      .replace(/(?:\/init)?\.lua$/, "")
      .replaceAll("/", "."),
  moduleImport(specifier) {
    const name = specifier.replace(/.*\./, "").replaceAll("-", "_");
    return { statement: `local ${name} = require("${specifier}")`, prefix: `${name}.` };
  },
};
