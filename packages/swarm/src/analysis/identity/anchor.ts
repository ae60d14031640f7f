// Finds a construct again with nothing but a few digests of it, in code whose past is unknown.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Construct } from "../model/construct.ts";
import { withoutOverload } from "../model/overloads.ts";
import { similarity } from "../model/similarity.ts";
import { COMPARABLE_SIZE, DISTINCTIVE_SIZE, kindOf, SAME_BODY, withoutOrdinals } from "./likeness.ts";

/** The ways in which a construct can differ in place and name. For a file, `moved` keeps its name and `renamed` does not. */
export const ROUTES = ["stayed", "moved", "renamed", "changedOwner", "changedAll"] as const;
type Route = (typeof ROUTES)[number];

/** The less that a route keeps of the name, the more it must keep of the body. */
const LEAST_LIKENESS: Record<Route, number> = {
  stayed: 0,
  moved: 0.55,
  renamed: 0.75,
  changedOwner: 0.75,
  changedAll: SAME_BODY,
};
/** An old look-alike may itself have been renamed or moved since, and so now lie on a longer route than it did. */
const RIVALS_BY: Record<Route, readonly Route[]> = {
  stayed: ["stayed"],
  moved: ["moved", "stayed"],
  renamed: ["renamed", "stayed"],
  changedOwner: ["changedOwner", "moved", "stayed"],
  changedAll: ROUTES,
};
/** A match must beat every rival, past or present, by this much. */
const MARGIN = 0.15;
/** What it counts for that a construct in another file has the very same qualified name. */
const SAME_NAME = 0.3;
/** A body that is less alike than this may be a stranger's, under the old name. */
export const STILL_ALIKE = 0.4;

export type Candidate = Pick<
  Construct,
  "name" | "qualifiedName" | "type" | "bodyHash" | "size" | "sketch" | "signature"
> & { path: string };

export interface Print extends Pick<Construct, "bodyHash" | "size" | "sketch"> {
  kind: string;
  /**
   * For each of `ROUTES`, the likeness of the closest other construct that there was. Without it, a deleted
   * function could not be told from one that was renamed to its old look-alike.
   */
  rivals: number[];
  /** A digest of its signature, where that alone tells it from its overloads. Else empty. */
  head: string;
}

export interface Anchor {
  path: string;
  qualifiedName: string;
  /** Without it, only the name counts. */
  code?: Print | undefined;
  /** Of its class, whose members follow it by name. */
  owner?: Print | undefined;
}

/** What candidates must include, besides the anchor's own file: all with these names or bodies, and perhaps all files. */
export interface Search {
  names: string[];
  bodies: number[];
  files: boolean;
}

export function searchFor(anchors: Anchor[]): Search {
  const all = anchors.flatMap((anchor) => [anchor, ...(anchor.owner ? [ownerOf(anchor)] : [])]);
  return {
    names: [...new Set(all.map(nameOf))],
    bodies: all.flatMap(({ code }) => code?.bodyHash ?? []),
    files: all.some(({ qualifiedName }) => qualifiedName === ""),
  };
}

/** `candidates` gives the construct's own file and what a search finds, each once. */
export function anchorOf(construct: Candidate, candidates: (search: Search) => Candidate[]): Anchor {
  const { path, qualifiedName } = construct;
  const bare = { path, qualifiedName, code: printOf(construct, []) };
  const ownerName = ownerOf(bare).qualifiedName;
  const others = candidates(searchFor([bare]));
  const owner = ownerName && others.find((each) => each.path === path && each.qualifiedName === ownerName);
  return {
    ...bare,
    code: printOf(construct, others),
    owner: owner
      ? printOf(owner, candidates(searchFor([{ ...bare, qualifiedName: ownerName, code: printOf(owner, []) }])))
      : undefined,
  };
}

/** A quick look that needs nothing of the anchor's own file. It may say yes wrongly, and never no. */
export function mayBeAmong(anchor: Anchor, near: Candidate[]): boolean {
  const { code, owner } = anchor;
  const name = nameOf(anchor);
  return near.some((each) => {
    if (!code) return each.path === anchor.path;
    if (each.path !== anchor.path && each.name !== name && each.type !== "file") return each.bodyHash === code.bodyHash;
    const route = routeTo(anchor, each);
    if (alike(code, each) >= LEAST_LIKENESS[route]) return true;
    return owner !== undefined && each.name === name && mayBeAmong(ownerOf(anchor), near);
  });
}

/** The construct, if it is so plainly still in its own file that no other file need be looked at. */
export function findAtHome<T extends Candidate>(anchor: Anchor, home: T[]): T | undefined {
  const found = findAnchored(anchor, home);
  const { code } = anchor;
  const isPlain = found && (!code || (routeTo(anchor, found) === "stayed" && alike(code, found) >= STILL_ALIKE));
  return isPlain ? found : undefined;
}

/** The construct that the anchor was made of. In doubt, none. */
export function findAnchored<T extends Candidate>(anchor: Anchor, candidates: T[]): T | undefined {
  const { code } = anchor;
  if (!code) return findByName(anchor, candidates);
  const holder = findInPlace(anchor, code, candidates);
  if (holder?.bodyHash === code.bodyHash) return holder;
  if (!holder) {
    const hasNamesake = candidates.some((each) => routeTo(anchor, each) === "stayed");
    return hasNamesake
      ? undefined
      : (findWithOwner(anchor, code, candidates) ?? findElsewhere(anchor, code, candidates));
  }

  const heir = findElsewhere(anchor, code, candidates);
  const isStranger = alike(code, holder) < STILL_ALIKE;
  // It has moved, and left a stub behind.
  if (heir && isStranger && routeTo(anchor, heir) === "moved") return heir;
  // The name is in one place and the very code in another: a rename whose old name is in use again, or an extraction.
  const isSplit = heir?.bodyHash === code.bodyHash && (isStranger || heir.path === anchor.path);
  return isSplit ? undefined : holder;
}

/**
 * Whether a construct that was found by its name in another file has a neighbour there that is more like the old code.
 * The code may then have been renamed after its move, and its name given to another.
 */
export function isOutdone(anchor: Anchor, found: Candidate, neighbours: Candidate[]): boolean {
  const { code } = anchor;
  if (!code || found.path === anchor.path) return false;
  const isRival = (each: Candidate): boolean =>
    kindOf(each) === code.kind &&
    each.name !== found.name &&
    ownerPart(each.qualifiedName) === ownerPart(found.qualifiedName);
  return neighbours.some((each) => isRival(each) && alike(code, each) > alike(code, found));
}

/** As in a selector, a member may be named without its class. */
function findByName<T extends Candidate>({ path, qualifiedName }: Anchor, candidates: T[]): T | undefined {
  const home = candidates.filter((each) => each.path === path);
  return (
    home.find((each) => each.qualifiedName === qualifiedName) ??
    only(home.filter(({ name, type }) => name === qualifiedName && type !== "import"))
  );
}

/** Overloads, getters and setters share a name, and their order proves nothing. */
function findInPlace<T extends Candidate>(anchor: Anchor, code: Print, candidates: T[]): T | undefined {
  const namesakes = candidates.filter((each) => routeTo(anchor, each) === "stayed");
  const unchanged = namesakes.filter(({ bodyHash }) => bodyHash === code.bodyHash);
  if (unchanged.length > 0)
    return only(unchanged) ?? unchanged.find((each) => each.qualifiedName === anchor.qualifiedName);
  if (namesakes.length === 1 && rivalOn(code, "stayed") === 0) return namesakes[0];
  const least = Math.max(rivalOn(code, "stayed") + MARGIN, STILL_ALIKE);
  const best = clearBest(namesakes, (each) => alike(code, each));
  return (
    only(namesakes.filter((each) => headOf(each) === code.head)) ??
    (best && alike(code, best) >= least ? best : undefined)
  );
}

function findWithOwner<T extends Candidate>(anchor: Anchor, code: Print, candidates: T[]): T | undefined {
  const owner = anchor.owner && findAnchored(ownerOf(anchor), candidates);
  if (!owner) return undefined;
  return findInPlace({ path: owner.path, qualifiedName: `${owner.qualifiedName}.${nameOf(anchor)}` }, code, candidates);
}

function findElsewhere<T extends Candidate>(anchor: Anchor, code: Print, candidates: T[]): T | undefined {
  const score = (each: T): number => {
    const route = routeTo(anchor, each);
    if (route === "stayed" || kindOf(each) !== code.kind || code.kind === "import") return 0;
    const value = alike(code, each);
    if (route === "moved") return value + SAME_NAME;
    const leastSize = value === SAME_BODY && route !== "changedAll" ? DISTINCTIVE_SIZE : COMPARABLE_SIZE;
    const counts = Math.min(code.size, each.size) >= leastSize && (route !== "changedAll" || value === SAME_BODY);
    return counts ? value : 0;
  };
  const best = clearBest(candidates, score);
  if (!best) return undefined;
  const route = routeTo(anchor, best);
  const rival = Math.max(...RIVALS_BY[route].map((each) => rivalOn(code, each)));
  return alike(code, best) >= Math.max(LEAST_LIKENESS[route], rival + MARGIN) ? best : undefined;
}

function printOf(construct: Candidate, candidates: Candidate[]): Print {
  const { bodyHash, size, sketch } = construct;
  const rivals = ROUTES.map(() => 0);
  const heads: string[] = [];
  for (const other of candidates) {
    if (other.path === construct.path && other.qualifiedName === construct.qualifiedName) continue;
    const route = routeTo(construct, other);
    if (route === "stayed") heads.push(headOf(other));
    else if (kindOf(other) !== kindOf(construct)) continue;
    const index = ROUTES.indexOf(route);
    // Never 0, which says that there was no rival at all.
    rivals[index] = Math.max(rivals[index] ?? 0, alike(construct, other), 0.01);
  }
  const head = heads.includes(headOf(construct)) ? "" : headOf(construct);
  return { kind: kindOf(construct), bodyHash, size, sketch, rivals, head };
}

function routeTo(anchor: Anchor, candidate: Candidate): Route {
  const isHome = candidate.path === anchor.path;
  const [from, to] = [familyName(anchor), familyName(candidate)];
  const hasName = candidate.name === nameOf(anchor);
  if (from === to && isHome) return "stayed";
  if (from === to && hasName) return "moved";
  if (from === to) return from === "" && areAkin(anchor.path, candidate.path) ? "renamed" : "changedAll";
  if (hasName) return "changedOwner";
  return isHome && ownerPart(from) === ownerPart(to) ? "renamed" : "changedAll";
}

/** Whether two files have their extension in common, or their name without it. */
export function areAkin(a: string, b: string): boolean {
  const [one, other] = [posix.parse(a), posix.parse(b)];
  return one.ext === other.ext || one.name === other.name;
}

function alike(a: Pick<Print, "bodyHash" | "sketch">, b: Candidate): number {
  return a.bodyHash === b.bodyHash ? SAME_BODY : similarity(a.sketch, b.sketch);
}

function clearBest<T>(items: T[], score: (item: T) => number): T | undefined {
  const [first, second] = items.map((item) => ({ item, value: score(item) })).sort((a, b) => b.value - a.value);
  return first && first.value - (second?.value ?? 0) >= MARGIN ? first.item : undefined;
}

function rivalOn({ rivals }: Print, route: Route): number {
  return rivals[ROUTES.indexOf(route)] ?? 0;
}

function headOf({ signature }: Candidate): string {
  return createHash("sha1")
    .update(signature.replace(/[\s,'"]/g, ""))
    .digest("hex")
    .slice(0, 6);
}

/** The qualified name that a construct shares with its overloads and other namesakes. */
function familyName({ qualifiedName }: Pick<Anchor, "qualifiedName">): string {
  return withoutOverload(withoutOrdinals(qualifiedName));
}

function nameOf(anchor: Anchor): string {
  return (anchor.qualifiedName ? familyName(anchor).split(".") : anchor.path.split("/")).at(-1) ?? "";
}

/** The class that a member belongs to, or else the file. */
export function ownerOf({ path, qualifiedName, owner }: Anchor): Anchor {
  return { path, qualifiedName: ownerPart(qualifiedName), code: owner };
}

function ownerPart(qualifiedName: string): string {
  return qualifiedName.slice(0, Math.max(qualifiedName.lastIndexOf("."), 0));
}

function only<T>(items: T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}
