// The fields, constants, variables and variants that a change took away, and which of them it only renamed.
import { groupBy } from "../identity/likeness.ts";
import { EXPORTS, UNPAIRED } from "../model/facts.ts";
import { folderOf } from "../model/paths.ts";
import { lastWordOf, type Site, type SiteFinder } from "./sites.ts";
import type { Comparison } from "./snapshot.ts";

export interface LostVariable {
  path: string;
  qualifiedName: string;
  /** Its qualified name now, if another name has taken its place with the same type and value. */
  successor: string | undefined;
  /** It is a field of a variant that is lost itself. */
  wentWithOwner: boolean;
}

type Variables = Record<string, number>;

export class LostVariables {
  readonly #byName: Map<string, LostVariable[]>;

  constructor(files: Comparison["files"]) {
    const all = files.flatMap(({ path, before, after }) =>
      lostIn(path, before?.references.variables ?? {}, after?.references.variables ?? {}),
    );
    this.#byName = groupBy(all, ({ qualifiedName }) => lastWordOf(qualifiedName));
  }

  renamed(): LostVariable[] {
    return [...this.#byName.values()].flat().filter(({ successor }) => successor);
  }

  /** The one that a site lacks, if any. `before` is the finder of the older snapshot. */
  async lackedBy({ lack, user }: Site, before: SiteFinder): Promise<LostVariable | undefined> {
    const namesakes = lack && lack.of !== "module" && this.#byName.get(lastWordOf(lack.name));
    if (!namesakes) return undefined;
    const owners = lack.of === "global" ? [{ path: user.path, name: "" }] : [];
    if (lack.of === "member") {
      const { holder } = lack;
      const sources = await before.ask(holder.path, (evaluator) =>
        evaluator
          .scopesOf(holder)
          .flatMap((scope) => (scope.kind === "module" ? evaluator.wildcardSources(scope) : evaluator.lineage(scope))),
      );
      owners.push(holder, ...(sources ?? []));
      // A name that no script of a component binds is looked for among that component's members.
      const itself = holder.path === user.path && (await before.snapshot.file(user.path))?.outline.itself;
      if (itself && owners.some(({ name }) => name === itself)) owners.push({ path: user.path, name: "" });
      // A class's body can name its own variables bare, and a function its own constants.
      if (holder.kind === "module" && holder.path === user.path) {
        owners.push({ path: user.path, name: user.qualifiedName });
      }
    }
    const sharesFolder = (await before.rulesOf(user.path))?.sharesFolder;
    const placeOf = (path: string): string => (sharesFolder ? folderOf(path) : path);
    const isIn = ({ path, qualifiedName }: LostVariable, owner: (typeof owners)[number]): boolean =>
      placeOf(path) === placeOf(owner.path) &&
      (qualifiedName === `${owner.name}.${lack.name}` ||
        (qualifiedName === lack.name && ["", EXPORTS].includes(owner.name)));
    return owners.flatMap((owner) => namesakes.filter((lost) => isIn(lost, owner)))[0];
  }
}

function lostIn(path: string, olds: Variables, news: Variables): LostVariable[] {
  const arrivals = strangersByPlace(news, olds);
  return [...strangersByPlace(olds, news)].flatMap(([place, gone]) => {
    const come = arrivals.get(place) ?? [];
    // Where as many came as went, they pair up in order. Otherwise only a type and value that stand alone tell.
    const sameAs = (name: string, names: string[], table: Variables) =>
      names.filter((each) => table[each] === olds[name]);
    return gone.map((qualifiedName, at): LostVariable => {
      const [only, rival] = sameAs(qualifiedName, come, news);
      const isAlone = !rival && sameAs(qualifiedName, gone, olds).length === 1;
      const candidate = come.length === gone.length ? come[at] : isAlone ? only : undefined;
      const isSame = candidate && olds[qualifiedName] !== UNPAIRED && news[candidate] === olds[qualifiedName];
      const owner = ownerOf(qualifiedName);
      const wentWithOwner = Object.hasOwn(olds, owner) && !Object.hasOwn(news, owner) && qualifiedName.includes("..");
      return { path, qualifiedName, successor: isSame ? candidate : undefined, wentWithOwner };
    });
  });
}

/** The names that only `own` has, by their owner and the last name before them that both have. */
function strangersByPlace(own: Variables, other: Variables): Map<string, string[]> {
  const lastShared = new Map<string, string>();
  const placed = Object.keys(own).flatMap((name) => {
    const owner = ownerOf(name);
    if (!Object.hasOwn(other, name)) return { name, place: `${owner}\0${lastShared.get(owner)}` };
    lastShared.set(owner, name);
    return [];
  });
  return new Map(
    [...groupBy(placed, ({ place }) => place)].map(([place, all]) => [place, all.map(({ name }) => name)]),
  );
}

function ownerOf(qualifiedName: string): string {
  return qualifiedName.replace(/\.*[^.]*$/, "");
}
