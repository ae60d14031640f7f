// Symbolic links. An import is never followed through one, so an answer names those that it may depend on.
import { readlinkSync } from "node:fs";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import { ancestors, folderOf, joinPath } from "../analysis/model/paths.ts";
import type { Checkout } from "./checkout.ts";

/** By a link's path, what it points at, as written. */
export type Links = Map<string, string>;

/** Those of `paths` that are links on disk. */
export function linksOnDisk(checkout: Checkout, paths: string[]): Links {
  const links: Links = new Map();
  for (const path of paths) {
    try {
      links.set(path, readlinkSync(checkout.absolute(path)));
    } catch {
      // It is an ordinary file, or is gone.
    }
  }
  return links;
}

/** The links that give one of these files a second name. */
export function linksTo(links: Links, paths: string[]): Unchecked[] {
  const holders = new Set(paths.flatMap(ancestors));
  return [...links].flatMap(([path, written]) => {
    const target = joinPath(folderOf(path), written);
    const reason = `it is a link to ${target || "the root"}, and what is imported through a link is not followed`;
    return holders.has(target) ? { path, reason } : [];
  });
}
