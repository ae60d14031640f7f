// Writes a new name over the old one. Each fix is tried first, and kept only if the name then leads to what was renamed.
import { groupBy } from "../identity/likeness.ts";
import type { DraftFile } from "../impact/drafts.ts";
import { lastWordOf, type Site } from "../impact/sites.ts";
import { Mark } from "../model/facts.ts";
import { isBreaking } from "../model/signatures.ts";
import { forEachUse } from "../model/uses.ts";
import type { EditingRules } from "../rewrite/editing-rules.ts";
import { type Bench, type Broken, isWordAt, type Mended, offsetsIn, trial } from "./bench.ts";
import { spellingsOf } from "./spellings.ts";

interface Fix {
  use: Broken;
  offset: number;
  from: string;
  to: string;
  /** What replaces `from`. It is more than `to` where one word was both a key and a variable. */
  text: string;
  /** Where the new name is in `text`. */
  nameAt: number;
  /** It is only right together with this earlier one. */
  follows?: Fix;
}

export async function mendRenames(broken: Broken[], bench: Bench): Promise<Mended[]> {
  const wanted = broken.filter((use) => (use.certain || use.isSafeToMend) && use.rename && !changesHowItIsCalled(use));
  const plans: { before: DraftFile; fixes: Fix[]; file?: DraftFile }[] = [];
  for (const [path, uses] of groupBy(wanted, ({ user }) => user.path)) {
    const before = await bench.view(path);
    plans.push({ before, fixes: fixesIn(before, uses, await bench.editingOf(path)) });
  }
  // A fix that is dropped may be one that others relied on, such as an import's.
  for (let isSettled = false; !isSettled; ) {
    const drafts: DraftFile[] = [];
    for (const plan of plans) {
      plan.file ??= await bench.viewOf(plan.before.path, applied(plan.before.text, plan.fixes));
      drafts.push(plan.file);
    }
    const sitesIn = trial(bench.snapshot, drafts);
    isSettled = true;
    for (const plan of plans) {
      const { before, fixes, file = before } = plan;
      const sites = await sitesIn(
        file,
        fixes.map(({ to }) => to),
      );
      const isOwn = ownVariableCheck(before, await bench.editingOf(before.path));
      const kept = file.parsed.errors > before.parsed.errors ? [] : thatHold(fixes, file, sites, isOwn);
      if (kept.length === fixes.length) continue;
      [plan.fixes, plan.file, isSettled] = [kept, undefined, false];
    }
  }
  return plans.flatMap(({ file, fixes }) =>
    file && fixes.length > 0 ? { file, users: fixes.map(({ use }) => use.user) } : [],
  );
}

/** Such a call needs thought, and the judge takes an edit of its caller for that thought. */
function changesHowItIsCalled({ knew: { shape }, target, user }: Broken): boolean {
  if (!shape || !target?.shape || user.type === "import") return false;
  return isBreaking(shape, { ...target.shape, parameters: shape.parameters });
}

/** In the order of the text. */
function fixesIn(file: DraftFile, uses: Broken[], editing: EditingRules): Fix[] {
  const offsetOf = offsetsIn(file.text);
  const taken = namesIn(file);
  const fixes = uses.flatMap((use): Fix | Fix[] => {
    // A type that is named in quotes has its place at the first of them.
    const offset = offsetOf(use) + Number(/["']/.test(file.text.charAt(offsetOf(use))));
    const respelled = use.rename && editing.respell?.(file.text, offset, use.rename);
    if (use.rename && respelled) {
      const fix = { use, to: use.rename.to, ...respelled };
      return respelled.also ? [fix, { ...fix, ...respelled.also, follows: fix }] : fix;
    }
    if (!use.rename || !isWordAt(file.text, offset, use.rename.from)) return [];
    const isAliased = /^\s+as\s|^\s*:\s*\w/.test(file.text.slice(offset + use.rename.from.length));
    const wouldCollide = use.user.type === "import" && !isAliased && taken.has(use.rename.to);
    const { from, to, text } = use.rename;
    const nameAt = text.startsWith(`${from}:`) ? text.length - to.length : 0;
    return wouldCollide ? [] : { use, offset, nameAt, ...use.rename };
  });
  return fixes.sort((a, b) => a.offset - b.offset);
}

/** The bare names that a file binds or uses. An import under one of them would change what it means. */
function namesIn({ parsed: { outline, references } }: DraftFile): Set<string> {
  const names = new Set(Object.keys({ ...outline.definitions, ...outline.aliases, ...references.variables }));
  forEachUse(
    references,
    () => true,
    ({ written, marks }) => marks & Mark.key || names.add(written.replace(/[.:].*/, "")),
  );
  return names;
}

function applied(text: string, fixes: Fix[]): string {
  let result = "";
  let end = 0;
  for (const fix of fixes) {
    result += text.slice(end, fix.offset) + fix.text;
    end = fix.offset + fix.from.length;
  }
  return result + text.slice(end);
}

/**
 * A file keeps no uses of its own variables and fields, so no trial shows where such a name leads. A member cannot be
 * shadowed, and nor can a bare name that the code around it spells only where it is declared.
 */
function ownVariableCheck(file: DraftFile, rules: EditingRules): (fix: Fix) => boolean {
  const tops = file.agents.filter(({ parentId, type }) => parentId === file.agents[0]?.id && type !== "import");
  const topAt = (line: number) => tops.find(({ startLine, endLine }) => line >= startLine && line <= endLine);
  const bare = new Map<string, number[]>();
  return ({ use: { target, knew, line }, offset, to }) => {
    if (target || knew.path !== file.path) return false;
    if (/(?<!\.)\.$/.test(file.text.slice(Math.max(0, offset - 2), offset))) return true;
    const lines = bare.get(to) ?? spellingsOf(to, file, rules).flatMap((each) => (each.isMember ? [] : each.line));
    bare.set(to, lines);
    return lines.filter((each) => !topAt(each) || topAt(each) === topAt(line)).length === 1;
  };
}

function thatHold(fixes: Fix[], file: DraftFile, sites: Site[], isOwnVariable: (fix: Fix) => boolean): Fix[] {
  const offsetOf = offsetsIn(file.text);
  const byOffset = groupBy(sites, offsetOf);
  const defined = new Set(file.agents.map(({ name, nameLine }) => `${name} ${nameLine}`));
  let shift = 0;
  const kept = new Set<Fix>();
  const holds = (fix: Fix): boolean => {
    const { use, offset, from, to, text, nameAt } = fix;
    const { target, user, line } = use;
    const at = offset + shift + nameAt;
    shift += text.length - from.length;
    if (fix.follows) return kept.has(fix.follows);
    const isOverride = user.name === from && user.nameLine === line && user.type !== "import";
    if (isOverride && defined.has(`${to} ${line}`)) return true;
    const found = byOffset.get(at) ?? byOffset.get(at - 1);
    if (!found) return isOwnVariable(fix);
    return found.some((site) => {
      if (site.lack || site.marks & Mark.indirect || lastWordOf(site.written) !== to) return false;
      // A method's call may come to an override, which has been renamed with it.
      const leadsThere = ({ agent }: Site["reaches"][number]): boolean =>
        agent.id === target?.id ||
        (agent.name === to && (agent.type === "method" || agent.path === target?.path) && site.written !== to);
      return target ? site.reaches.some((reach) => reach.certain && leadsThere(reach)) : lastWordOf(site.name) === to;
    });
  };
  for (const fix of fixes) if (holds(fix)) kept.add(fix);
  return [...kept];
}
