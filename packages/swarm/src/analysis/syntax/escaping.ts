import { Head, type Trail } from "../model/facts.ts";
import type { Term } from "./scope.ts";
import type { Walk } from "./walk.ts";

/** Moves into the outline the objects and classes that a function defines and returns, with their members. */
export function shareEscaping({ outline, local, escaping }: Walk, trailOf: (term: Term) => Trail): void {
  if (local.definitions.size + local.aliases.size === 0) return;
  const holders = new Set<string>();
  for (const terms of outline.returned.values()) {
    for (const [head = ""] of terms.map(trailOf)) {
      const kind = head.startsWith(Head.entry) ? local.definitions.get(head.slice(1)) : undefined;
      if (kind === "namespace" || kind === "class") holders.add(head.slice(1));
    }
  }
  if (holders.size + escaping.size === 0) return;

  function move<T>(from: Map<string, T>, to: Map<string, T>): void {
    for (const [name, item] of from) {
      const escapes = escaping.has(name) || holders.has(name) || holders.has(name.slice(0, name.lastIndexOf(".")));
      if (!escapes || to.has(name)) continue;
      to.set(name, item);
      from.delete(name);
    }
  }
  move(local.definitions, outline.definitions);
  for (const part of ["types", "aliases", "parameters", "returned"] as const) move(local[part], outline[part]);
}
