// The places that still spell a renamed name where the analyser cannot tell what it means. They are no all-clear.
import { compare } from "../impact/compare.ts";
import { factsIn } from "../impact/drafts.ts";
import { LostVariables } from "../impact/lost-variables.ts";
import { lastWordOf, SiteFinder } from "../impact/sites.ts";
import type { Comparison, FileFacts, Unchecked } from "../impact/snapshot.ts";
import type { Known, Suspect } from "../impact/suspect.ts";
import { isName, type References, Step } from "../model/facts.ts";
import { forEachUse } from "../model/uses.ts";
import { type Bench, type Broken, offsetsIn } from "./bench.ts";
import { spellingsOf } from "./spellings.ts";

const MAX_LINES_NAMED = 8;

/** Something that was renamed, as it was. */
type Former = Pick<Known, "name" | "qualifiedName" | "path">;

/** What some edits rename, and what the earlier changes that they follow did. */
export function renamedIn(comparison: Comparison, open: Suspect[]): Former[] {
  const all = [
    ...compare(comparison).flatMap(({ kind, before }) => (kind === "renamed" ? before : [])),
    ...new LostVariables(comparison.files).renamed().map((lost) => ({ ...lost, name: lastWordOf(lost.qualifiedName) })),
    ...open.flatMap(({ knew, successor }) =>
      successor || (comparison.after.agent(knew.id) ?? knew).name !== knew.name ? knew : [],
    ),
  ];
  return [...new Map(all.map((each) => [`${each.path}\0${each.qualifiedName}`, each])).values()];
}

/** One entry for each file and name. Only members are looked for, since any other name comes by an import that is followed. */
export async function findLeftovers(
  renamed: Former[],
  broken: Broken[],
  { snapshot, view, editingOf }: Pick<Bench, "snapshot" | "view" | "editingOf">,
): Promise<Unchecked[]> {
  const members = renamed.filter(({ qualifiedName }) => qualifiedName.includes("."));
  if (members.length === 0) return [];
  const finder = new SiteFinder(snapshot);
  const reported = new Set(broken.map(({ user, line, knew }) => `${user.path}\0${line}\0${knew.name}`));
  const leftovers: Unchecked[] = [];
  for (const path of (await snapshot.search({ names: members, modules: [] })).sort()) {
    const file = await view(path);
    const spelled = members.filter(({ name }) => file.text.includes(name));
    for (const name of new Set(spelled.map((each) => each.name))) {
      const resolved = new Set((await withKnownReceiver(name, factsIn(file), finder)).map(offsetsIn(file.text)));
      // An enum's initialisers name its other members bare.
      const enums = file.agents.filter(
        ({ type, qualifiedName }) =>
          type === "enum" &&
          spelled.some((each) => each.path === path && each.qualifiedName === `${qualifiedName}.${name}`),
      );
      const lines = spellingsOf(name, file, await editingOf(path))
        .filter(({ offset, line, lead, isMember }) =>
          isMember
            ? isMacroArgument(lead) || (!resolved.has(offset) && !/\b(self|this)\.$/.test(lead))
            : enums.some(({ startLine, endLine }) => line >= startLine && line <= endLine),
        )
        .flatMap(({ line }) => (reported.has(`${path}\0${line}\0${name}`) ? [] : line));
      if (lines.length > 0) leftovers.push({ path, reason: describe(name, [...new Set(lines)]) });
    }
  }
  return leftovers;
}

/** Only the macro knows whose member its argument is, whatever the name means by itself. */
function isMacroArgument(lead: string): boolean {
  return /,\s*$/.test(lead);
}

async function withKnownReceiver(name: string, file: FileFacts, finder: SiteFinder) {
  const { references } = file;
  const uses: { trail: number; line: number; column: number }[] = [];
  forEachUse(
    references,
    (_, word) => lastWordOf(references.words[word] ?? "") === name,
    (use) => uses.push(use),
  );
  const receivers = await finder.valuesAt(
    file,
    uses.map(({ trail }) => references.bases[trail] ?? -1),
  );
  // What a library's function gives may be one of the project's own values.
  return uses.filter(({ trail }, at) =>
    receivers[at]?.some(({ kind }) => kind !== "outside" || !hasResult(references, trail)),
  );
}

function hasResult(references: References, trail: number): boolean {
  const { bases, steps, words } = references;
  const base = bases[trail] ?? -1;
  const step = words[steps[trail] ?? 0] ?? "";
  return base >= 0 && ((!isName(step) && step !== Step.instance) || hasResult(references, base));
}

function describe(name: string, lines: number[]): string {
  const more = lines.length > MAX_LINES_NAMED ? ` and ${lines.length - MAX_LINES_NAMED} more` : "";
  const places = `${lines.length === 1 ? "line" : "lines"} ${lines.slice(0, MAX_LINES_NAMED).join(", ")}${more}`;
  return `${name} is still spelled on ${places}, and Remora cannot tell whether that is the one that was renamed`;
}
