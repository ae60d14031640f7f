import {
  type Anchor,
  type Candidate,
  findAnchored,
  findAtHome,
  isOutdone,
  mayBeAmong,
  type Search,
  searchFor,
} from "./anchor.ts";

/** Places many anchors in two steps, since most are still in their own file and need no search of the project. */
export class Placing<T extends Candidate> {
  readonly #atHome = new Map<Anchor, T>();
  /** The others, each with the constructs of its own file. */
  readonly #displaced = new Map<Anchor, T[]>();
  readonly #near: T[];
  readonly #inFile: (path: string) => T[] | undefined;

  /**
   * `inFile` gives a file's constructs: none if it is gone, and undefined if they cannot be told. With `near`,
   * only the anchors that may be on one of those constructs are placed.
   */
  constructor(anchors: Anchor[], inFile: (path: string) => T[] | undefined, near?: T[]) {
    this.#near = near ?? [];
    this.#inFile = inFile;
    for (const anchor of near ? anchors.filter((each) => mayBeAmong(each, near)) : anchors) {
      const home = inFile(anchor.path);
      const found = home && findAtHome(anchor, home);
      if (found) this.#atHome.set(anchor, found);
      else if (home && anchor.code) this.#displaced.set(anchor, home);
    }
  }

  /** Undefined if none is needed. */
  get search(): Search | undefined {
    return this.#displaced.size > 0 ? searchFor([...this.#displaced.keys()]) : undefined;
  }

  /** `found` is the result of `search`, if that could be carried out. */
  finish(found: T[] | undefined): Map<Anchor, T> {
    const places = new Map(this.#atHome);
    for (const [anchor, home] of this.#displaced) {
      const { names, bodies, files } = searchFor([anchor]);
      // Only what its own search finds, so that its place does not depend on which other notes there are.
      const others = (found ?? this.#near).filter(
        ({ path, name, bodyHash, type }) =>
          path !== anchor.path && (names.includes(name) || bodies.includes(bodyHash) || (files && type === "file")),
      );
      const place = findAnchored(anchor, [...home, ...others]);
      if (!place || isOutdone(anchor, place, this.#inFile(place.path) ?? [])) continue;
      // With no search, a better match may be in any other file.
      const hasStayed = place.path === anchor.path && place.qualifiedName === anchor.qualifiedName;
      if (found || hasStayed || place.bodyHash === anchor.code?.bodyHash) places.set(anchor, place);
    }
    return places;
  }
}
