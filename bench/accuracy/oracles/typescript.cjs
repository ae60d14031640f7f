// @ts-nocheck: it runs on TypeScript 5's API, which this workspace does not have.
// What the TypeScript compiler and its language service say about a folder. Usage: typescript.cjs ROOT EVERY, with
// the files' paths on stdin and TypeScript 5 at $ORACLE_TYPESCRIPT. The output is described in ../compare.ts.
const { readFileSync } = require("node:fs");
const { join, relative } = require("node:path");
const ts = require(process.env.ORACLE_TYPESCRIPT ?? "typescript");

const [root, every] = process.argv.slice(2);
const files = readFileSync(0, "utf8").split("\n");
const configPath = join(root, "tsconfig.json");
const config = ts.sys.fileExists(configPath) ? ts.readConfigFile(configPath, ts.sys.readFile).config : {};
const options = {
  ...ts.parseJsonConfigFileContent(config, ts.sys, root).options,
  allowJs: true,
  maxNodeModuleJsDepth: 99,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const program = ts
  .createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCompilationSettings: () => options,
    getScriptFileNames: () => files.map((path) => join(root, path)),
    getScriptVersion: () => "1",
    getScriptSnapshot: (path) => ts.sys.fileExists(path) && ts.ScriptSnapshot.fromString(ts.sys.readFile(path)),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
  })
  .getProgram();
const checker = program.getTypeChecker();

const lineAt = (node, offset) => node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const inClass = (node) => ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent);

function groupOf(node) {
  if (!node.name) return undefined;
  if (ts.isFunctionDeclaration(node) || (ts.isVariableDeclaration(node) && isFunction(node.initializer)))
    return "function";
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) return "type";
  if (ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) return "type";
  const isMethod = ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isAccessor(node);
  return (isMethod || (ts.isPropertyDeclaration(node) && isFunction(node.initializer))) && inClass(node)
    ? "method"
    : undefined;
}

/** Overloads are one definition, from the first signature to the last. */
function overloadsOf(node) {
  const siblings = node.parent.statements ?? node.parent.members;
  if (!siblings || !ts.isFunctionLike(node) || ts.isAccessor(node)) return [node];
  return siblings.filter((other) => {
    const isSameSide = ts.isClassLike(node.parent) ? isStatic(other) === isStatic(node) : true;
    return other.kind === node.kind && other.name?.getText() === node.name.getText() && isSameSide;
  });
}

function isStatic(node) {
  return (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static) !== 0;
}

function placeOf(node) {
  const name = ts.isStringLiteral(node.name) ? node.name.text : node.name.getText();
  return { path: relative(root, node.getSourceFile().fileName), name, line: lineAt(node, node.name.getStart()) };
}

function* nodesOf(path) {
  const pending = [program.getSourceFile(join(root, path))];
  for (const node of pending) {
    yield node;
    ts.forEachChild(node, (child) => void pending.push(child));
  }
}

function* definitionsIn(path) {
  for (const node of nodesOf(path)) {
    const group = groupOf(node);
    const overloads = group ? overloadsOf(node) : [];
    if (overloads.at(-1) !== node) continue;
    yield {
      ...placeOf(node),
      group,
      startLine: lineAt(node, overloads[0].getStart()),
      endLine: lineAt(node, node.end),
    };
  }
}

function symbolOf(node) {
  const { parent } = node;
  if (ts.isShorthandPropertyAssignment(parent)) return checker.getShorthandAssignmentValueSymbol(parent);
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && !parent.propertyName) {
    return checker.getTypeAtLocation(parent.parent).getProperty(node.text);
  }
  return checker.getSymbolAtLocation(node);
}

/** Follows imports, and the `{ name }` in which CommonJS exports a function. */
function declarationsOf(found) {
  const symbol = found && found.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(found) : found;
  return (symbol?.declarations ?? []).flatMap((node) =>
    ts.isShorthandPropertyAssignment(node) ? declarationsOf(checker.getShorthandAssignmentValueSymbol(node)) : [node],
  );
}

function* referencesIn(path) {
  for (const node of nodesOf(path)) {
    if (!ts.isMemberName(node) || (node.parent.name === node && groupOf(node.parent))) continue;
    const declarations = declarationsOf(symbolOf(node));
    const targets = declarations.filter(groupOf).map((each) => placeOf(overloadsOf(each).at(-1)));
    const source = node.getSourceFile();
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart());
    const column = Buffer.byteLength(source.text.slice(node.getStart() - character, node.getStart()));
    yield { path, name: node.text, line: line + 1, column, targets: declarations.length > 0 ? targets : null };
  }
}

const sampled = files.filter((_, index) => index % Number(every) === 0);
const definitions = files.flatMap((path) => [...definitionsIn(path)]);
const references = sampled.flatMap((path) => [...referencesIn(path)]);
console.log(JSON.stringify({ files, sampled, definitions, references }));
