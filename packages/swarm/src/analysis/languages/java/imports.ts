import { moduleNamed, step, type Term } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { fieldKey } from "./names.ts";

export function readImport(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const path = tree.first(node);
  const written = tree.source(path).replace(/\s/g, "");
  const isWhole = tree.childOfType(node, "asterisk") !== NONE;
  walk.defineImport(node, isWhole ? `${written}.*` : written, () => {
    const isStatic = tree.hasToken(node, "static");
    if (isWhole && !isStatic && !/\.\p{Lu}/u.test(written)) return void walk.outline.opens.push(written);
    if (isWhole) return walk.alias("*", importedType(walk, path));
    const nameNode = tree.lastLeaf(path);
    const name = tree.source(nameNode);
    if (!isStatic) return walk.alias(name, importedType(walk, path));

    const owner = importedType(walk, tree.first(path));
    // Two classes may each bring overloads of one name.
    if (walk.outline.aliases.has(name)) walk.outline.dynamic.add(name);
    for (const key of new Set([name, fieldKey(name)])) walk.alias(key, step(owner, key));
    // Only the way that it is used tells a method from a field.
    const rest = tree.text.slice(tree.end(node));
    const word = `(?<![\\w$.])${name.replaceAll("$", "\\$")}`;
    const isCalled = new RegExp(`${word}\\s*\\(`).test(rest);
    walk.use(step(owner, isCalled ? name : fieldKey(name)), nameNode, "import");
    if (!isCalled && fieldKey(name) !== name) walk.guard(nameNode);
  });
}

/** The first word that starts with a capital names the file, and any after it a class inside. */
function importedType(walk: Walk, path: Node): Term {
  const { tree } = walk;
  const [owner, name] = [tree.first(path), tree.lastLeaf(path)];
  const isNested = /(^|\.)\p{Lu}/u.test(tree.source(owner));
  const base = isNested ? importedType(walk, owner) : moduleNamed(tree.source(path).replace(/\s/g, ""));
  return walk.use(step(base, tree.source(name)), name, "import");
}
