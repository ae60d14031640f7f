import type { MoveRules } from "../../rewrite/editing-rules.ts";

export const rustMoves: MoveRules = {
  specifier({ path, importer, like }) {
    const [, root, module] = /^(.*?\bsrc\/)(.*?)(?:\/mod)?\.rs$/.exec(path) ?? [];
    if (root === undefined || module === undefined) return undefined;
    const crate = importer.startsWith(root) ? "crate" : like?.replace(/::.*/, "");
    return crate && (/^(?:lib|main)$/.test(module) ? crate : `${crate}::${module.replaceAll("/", "::")}`);
  },
  nameInModule: (specifier, name) => `${specifier}::${name}`,
  nameImport: (specifier, { name }) => `use ${specifier}::${name};`,
  moduleImport: (specifier) => ({ prefix: `${specifier}::` }),
};
