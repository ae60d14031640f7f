// @ts-nocheck: it runs on Vue's and Svelte's compilers, which this workspace does not have.
// The definitions in components' scripts, as those compilers parse them. Usage: components.cjs ROOT, with the files'
// paths on stdin and the packages `vue` and `svelte` in $NODE_PATH. The output is described in ../compare.ts.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const TYPES = /^(ClassDeclaration|TS(Interface|TypeAlias|Enum)Declaration)$/;
const isFunction = (node) => /^(ArrowFunction|Function)Expression$/.test(node?.type);

/** The syntax trees of a file's scripts, with their lines as in the file. */
function scriptsOf(path, text) {
  if (path.endsWith(".svelte")) {
    const { module, instance } = require("svelte/compiler").parse(text, { modern: true });
    return [module?.content, instance?.content];
  }
  const { parse, babelParse } = require("vue/compiler-sfc");
  const { script, scriptSetup } = parse(text, { sourceMap: false }).descriptor;
  return [script, scriptSetup].filter(Boolean).map(({ content, lang = "jsx", loc }) => {
    const plugins = [...(lang.startsWith("ts") ? ["typescript"] : []), ...(lang === "ts" ? [] : ["jsx"])];
    return babelParse(content, { sourceType: "module", errorRecovery: true, plugins, startLine: loc.start.line });
  });
}

/** `above` has the nodes around it, innermost first. */
function groupOf(node, above) {
  if (node.type === "FunctionDeclaration" || (node.type === "VariableDeclarator" && isFunction(node.init)))
    return "function";
  if (TYPES.test(node.type)) return "type";
  const isOption = /^(methods|computed|watch)$/.test(above[1]?.key?.name);
  const isMethod = node.type === "ObjectMethod" || (node.type === "ObjectProperty" && isFunction(node.value));
  return (isOption && isMethod) || /^(ClassMethod|MethodDefinition)$/.test(node.type) ? "method" : undefined;
}

function* definitionsIn(node, above = []) {
  if (Array.isArray(node)) for (const item of node) yield* definitionsIn(item, above);
  if (typeof node?.type !== "string") return;
  const group = groupOf(node, above);
  const name = group && (node.id ?? node.key);
  if (name) {
    const [startLine, endLine] = [node.loc.start.line, node.loc.end.line];
    yield { name: name.name ?? name.value, line: name.loc.start.line, group, startLine, endLine };
  }
  for (const child of Object.values(node)) yield* definitionsIn(child, [node, ...above]);
}

const truth = { files: [], sampled: [], definitions: [], references: [] };
for (const path of readFileSync(0, "utf8").split("\n")) {
  try {
    const scripts = scriptsOf(path, readFileSync(join(process.argv[2], path), "utf8"));
    for (const definition of definitionsIn(scripts)) truth.definitions.push({ path, ...definition });
    truth.files.push(path);
  } catch (error) {
    console.error(`${path} is left out: ${error.message}`);
  }
}
console.log(JSON.stringify(truth));
