// Which types a change has altered in a way that contracts care about. No edit to a body is one.
import type { Comparison, FileFacts } from "../snapshot.ts";
import { type Hierarchy, hasMark } from "./hierarchy.ts";
import type { Holder, Member } from "./holders.ts";

export interface ChangedType {
  /** As it is now, with the members that the changed file gives it. */
  holder: Holder;
  /** The members that it had, and that are gone or have another head. */
  altered: Member[];
  /** The members that are new, or are newly required. */
  added: Member[];
  hasNewBases: boolean;
}

export function changedTypes(files: Comparison["files"], before: Hierarchy, after: Hierarchy): ChangedType[] {
  return files.flatMap((file) => {
    const olds = before.holdersIn(file.before);
    const news = new Map(after.holdersIn(file.after));
    const oldById = new Map([...olds.values()].map((holder) => [holder.agent?.id, holder]));
    const countsOnly = after.rulesOf(file.path).parameters === "any";
    // A body can make a parameter optional where nothing declares it so.
    const digest = ({ known: { shape }, marks }: Member): string =>
      JSON.stringify([countsOnly ? shape?.parameters.length : shape, marks]);
    // The last method that a file gave to a type of another file may have gone.
    for (const [name, old] of olds) if (!old.agent && !news.has(name)) news.set(name, { ...old, members: new Map() });

    return [...news.values()].flatMap((holder) => {
      const old = (holder.agent && oldById.get(holder.agent.id)) ?? olds.get(holder.name);
      const altered = [...(old?.members ?? [])].flatMap(([name, member]) => {
        const now = holder.members.get(name);
        return now && digest(now) === digest(member) ? [] : member;
      });
      const added = [...holder.members].flatMap(([name, member]) => {
        const then = old?.members.get(name);
        return !then || (hasMark(member, "required") && !hasMark(then, "required")) ? member : [];
      });
      const hasNewBases = headOf(old, file.before) !== headOf(holder, file.after);
      return altered.length + added.length > 0 || hasNewBases ? { holder, altered, added, hasNewBases } : [];
    });
  });
}

function headOf(holder: Holder | undefined, file: FileFacts | undefined): string {
  const bases = holder && (file?.outline.types[holder.name] ?? file?.references.local.types[holder.name]);
  return JSON.stringify([bases, holder?.marks, holder?.parents, holder?.agent?.type === "impl" && holder.agent.name]);
}
