import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LANGUAGES, languageOf } from "../../packages/swarm/src/analysis/languages/index.ts";
import { folderOf } from "../../packages/swarm/src/analysis/model/paths.ts";
import type { Edge } from "../../packages/swarm/src/analysis/resolve/edges.ts";
import { createResolver } from "../../packages/swarm/src/analysis/resolve/resolver.ts";
import type { ParsedFile } from "../../packages/swarm/src/analysis/syntax/parser.ts";
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";

const SKIPPED_FOLDERS = /^(\..*|node_modules|site-packages|__pycache__|testdata|dist|target)$/;

export interface FolderIndex {
  files: Map<string, ParsedFile>;
  edges: Map<string, Edge[]>;
}

/** The source files below a folder whose paths match. */
export function listSources(root: string, wanted: RegExp, folder = ""): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return SKIPPED_FOLDERS.test(entry.name) ? [] : listSources(root, wanted, path);
    return entry.isFile() && languageOf(path) && wanted.test(path) ? [path] : [];
  });
}

export function readSource(root: string, path: string): string {
  return readFileSync(join(root, path), "utf8")
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n");
}

/** Parses and resolves a folder in memory, with the product's parser and resolver. */
export async function indexFolder(root: string, wanted: RegExp): Promise<FolderIndex> {
  const parser = await openParser();
  const files = new Map<string, ParsedFile>();
  for (const path of listSources(root, wanted)) files.set(path, await parser.parse(path, readSource(root, path)));
  return { files, edges: await resolveAll(root, files) };
}

async function resolveAll(root: string, files: Map<string, ParsedFile>): Promise<Map<string, Edge[]>> {
  const folders = new Map<string, string[]>();
  for (const path of files.keys()) folders.set(folderOf(path), [...(folders.get(folderOf(path)) ?? []), path]);
  const resolver = createResolver(LANGUAGES, {
    outline: (path) => files.get(path)?.outline,
    filesIn: (folder) => folders.get(folder) ?? [],
    paths: () => files.keys(),
    readFile: (path) => (existsSync(join(root, path)) ? readSource(root, path) : undefined),
    rootName: basename(root),
  });
  await resolver.load(files.keys());
  return new Map([...files].map(([path, { references }]) => [path, resolver.resolve(path, references).edges]));
}
