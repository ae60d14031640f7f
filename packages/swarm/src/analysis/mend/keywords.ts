// Follows a renamed parameter into the calls that give it by keyword.
import { groupBy } from "../identity/likeness.ts";
import type { Shape } from "../model/signatures.ts";
import { splice } from "../rewrite/lines.ts";
import { type Bench, type Broken, type Mended, offsetsIn } from "./bench.ts";

export async function mendKeywords(broken: Broken[], bench: Bench): Promise<Mended[]> {
  const misfits = broken.flatMap((use) => {
    const [before, after] = [use.knew.shape, use.target?.shape];
    const renames = use.certain && !use.isLoss && before && after ? renamedParameters(before, after) : [];
    return renames.length > 0 ? { ...use, renames } : [];
  });
  const mended: Mended[] = [];
  for (const [path, uses] of groupBy(misfits, ({ user }) => user.path)) {
    const { keywordArguments } = await bench.editingOf(path);
    if (!keywordArguments) continue;
    let { text } = await bench.view(path);
    const offsetOf = offsetsIn(text);
    const fixes = uses.flatMap(({ user, renames, ...place }) => {
      const given = keywordArguments(text, offsetOf(place));
      return renames.flatMap(([from, to]) => {
        const offset = given.get(from);
        return offset === undefined || given.has(to) ? [] : { user, offset, from, to };
      });
    });
    for (const { offset, from, to } of fixes.sort((a, b) => b.offset - a.offset))
      text = splice(text, [offset, offset + from.length], to);
    if (fixes.length > 0) mended.push({ file: await bench.viewOf(path, text), users: fixes.map(({ user }) => user) });
  }
  return mended;
}

/** A parameter is renamed if a new name stands in its place, and nothing else about the list has changed. */
function renamedParameters({ parameters: before }: Shape, { parameters: after }: Shape): [from: string, to: string][] {
  const nameless = (list: typeof before): string => JSON.stringify(list.map((each) => ({ ...each, name: "" })));
  if (nameless(before) !== nameless(after)) return [];
  const pairs = before.flatMap(({ name }, at): [string, string][] => {
    const now = after[at]?.name ?? name;
    return now === name ? [] : [[name, now]];
  });
  const hasMoved = pairs.some(([, to]) => before.some(({ name }) => name === to));
  return hasMoved ? [] : pairs;
}
