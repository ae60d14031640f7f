// Follows a rename into a list of exported names that are strings, such as Python's `__all__`.
import type { Outline } from "../model/facts.ts";
import { escapeRegExp } from "../rewrite/lines.ts";
import type { Bench, Broken, Mended } from "./bench.ts";

/** `seen` are all the breaks so far, since a file's list goes wrong only once its import has been mended. */
export async function mendExportLists(seen: Broken[], bench: Bench): Promise<Mended[]> {
  const byPath = new Map<string, Map<string, string>>();
  for (const { rename, certain, knew, user } of seen) {
    if (!rename || !certain || knew.qualifiedName !== rename.from) continue;
    for (const path of [knew.path, user.path])
      byPath.set(path, (byPath.get(path) ?? new Map<string, string>()).set(rename.from, rename.to));
  }
  const mended: Mended[] = [];
  for (const [path, renames] of byPath) {
    const { exportList } = await bench.editingOf(path);
    const outline = exportList && (await bench.snapshot.file(path))?.outline;
    if (!outline) continue;
    const before = await bench.view(path);
    let { text } = before;
    for (const [from, to] of renames) {
      if (binds(outline, from) || !binds(outline, to) || outline.listed?.includes(to)) continue;
      const quoted = new RegExp(`(?<=["'])${escapeRegExp(from)}(?=["'])`, "g");
      text = text.replace(exportList, (list) => list.replace(quoted, () => to));
    }
    if (text !== before.text) mended.push({ file: await bench.viewOf(path, text), users: before.agents.slice(0, 1) });
  }
  return mended;
}

function binds({ definitions, aliases }: Outline, name: string): boolean {
  return Object.hasOwn(definitions, name) || Object.hasOwn(aliases, name);
}
