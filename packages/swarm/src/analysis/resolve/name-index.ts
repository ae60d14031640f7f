import type { Outline } from "../model/facts.ts";
import { withoutOverload } from "../model/overloads.ts";
import type { Project } from "./project.ts";

/** An outline often outlives the resolver that asked for it. */
const METHODS = new WeakMap<Outline, Map<string, string[]>>();

/** Finds definitions by name within one file or one folder. Each table is made when it is first needed. */
export class NameIndex {
  private readonly byFolder = new Map<string, Map<string, string[]>>();

  constructor(private readonly project: Project) {}

  /** The files of a folder that bind a qualified name, in the languages that have `searchesFolders`. */
  holders(folder: string, qualifiedName: string): readonly string[] {
    let table = this.byFolder.get(folder);
    if (!table) {
      table = new Map();
      for (const path of [...this.project.filesIn(folder)].sort()) {
        if (!this.project.languages.of(path)?.searchesFolders) continue;
        const outline = this.project.view.outline(path);
        if (!outline) continue;
        for (const name of Object.keys(outline.definitions)) add(table, name, path);
        for (const name of Object.keys(outline.aliases)) add(table, name, path);
      }
      this.byFolder.set(folder, table);
    }
    return table.get(qualifiedName) ?? [];
  }

  /** The qualified names of a file's methods that have this name. */
  methods(path: string, name: string): readonly string[] {
    const outline = this.project.view.outline(path);
    if (!outline) return [];
    let table = METHODS.get(outline);
    if (!table) {
      table = new Map();
      for (const [qualifiedName, kind] of Object.entries(outline.definitions)) {
        const dot = qualifiedName.lastIndexOf(".");
        if (dot > 0 && (kind === "method" || kind === "function" || kind === "prototype"))
          add(table, withoutOverload(qualifiedName.slice(dot + 1)), qualifiedName);
      }
      METHODS.set(outline, table);
    }
    return table.get(name) ?? [];
  }
}

function add(table: Map<string, string[]>, key: string, item: string): void {
  const items = table.get(key);
  if (!items) table.set(key, [item]);
  else if (items.at(-1) !== item) items.push(item);
}
