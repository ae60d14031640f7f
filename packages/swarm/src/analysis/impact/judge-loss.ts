// Judges a use that no longer leads to any construct.
import type { CodeAgent } from "../model/code-agent.ts";
import { Mark } from "../model/facts.ts";
import { folderOf, stemOf } from "../model/paths.ts";
import { lackKey } from "../resolve/value.ts";
import type { Fault } from "./judge-call.ts";
import { lastWordOf, type Site } from "./sites.ts";
import type { Known, Suspect } from "./suspect.ts";

/** `target` is what the user knew, as it is now. `newName` is what it is called now, if it is no construct. */
export function judgeLoss(
  suspect: Suspect,
  site: Site,
  target: CodeAgent | undefined,
  newName?: string,
): Fault | undefined {
  const { knew, origin } = suspect;
  const { lack, isOpen } = site;
  const isGuarded = Boolean(site.marks & Mark.guarded);
  const isRenamed = target !== undefined && target.name !== knew.name;
  // The class's own suspect speaks for its constructor.
  if (suspect.isImplied || isOtherKind(lack, knew)) return undefined;
  if (!lack) {
    // It is a variable now, or a library's. Only a guess at a method never had more to go by than the name.
    // So does a call that nobody has touched, once another change has hidden its receiver's type.
    const isHidden =
      knew.qualifiedName.includes(".") && site.written !== knew.name && site.user.ownHash === suspect.userHash;
    const isLostGuess = (!suspect.certain || isHidden) && isRenamed && site.name === knew.name;
    return isLostGuess ? { summary: describeLoss(knew, target), certain: false, target, isLoss: true } : undefined;
  }
  if (knew.shape?.isOverride && isOpen) return undefined;
  if (suspect.lacked?.includes(lackKey(lack))) return undefined;
  // If the method is where it was, an edited user may have put its name on some other receiver.
  const isInPlace =
    target?.type === "method" && target.path === knew.path && target.qualifiedName === knew.qualifiedName;
  const isOtherReceiver = isInPlace && lack.of === "member" && site.user.ownHash !== suspect.userHash;
  if (lack.of === "module" && suspect.modules && !suspect.modules.includes(lack.specifier)) return undefined;
  if (origin === "invented") {
    const isMissing = lack.of === "module" ? !isGuarded : site.isInvented;
    const summary = lack.of === "module" ? `there is no module at ${knew.path}` : `${knew.path} has no ${knew.name}`;
    return isMissing ? { summary, certain: !isOpen && !(site.marks & Mark.searched), target, isLoss: true } : undefined;
  }
  // An import has given way to one with a wildcard.
  const isBare = lack.of === "member" && lack.holder.isEnclosing;
  if (origin === "bound" && isOpen && isBare && !newName && /^[A-Z].*[a-z]/.test(knew.name)) return undefined;
  const to = isRenamed && (target.path === knew.path || isRenamedWithFile(knew, target)) ? target.name : newName;
  const loss =
    site.isIncluded && origin === "bound" && knew.path === site.user.path
      ? `${knew.name} is no longer declared in ${knew.path} or in what it includes`
      : describeLoss(knew, target);
  const summary = newName ? `${knew.name} was renamed to ${newName} in ${knew.path}` : loss;
  // A library's base class or wildcard may well supply a name that the project has dropped. A table gets fields anywhere.
  const isTable =
    origin === "bound" && lack.of === "member" && lack.holder.kind === "namespace" && !/^[A-Z]/.test(knew.name);
  const mayBeSupplied =
    ((isOpen && lack.of !== "module") || site.isDynamic || isTable) &&
    (!target || (site.isIncluded && !isRenamed)) &&
    !newName;
  return {
    summary,
    certain: !mayBeSupplied && !isGuarded && !isOtherReceiver,
    target,
    isLoss: true,
    ...(to && { rename: renameAt(site, knew, to) }),
  };
}

/** Where a field and a method may share a name, the field's starts with a dot. The loss of one is not the other's. */
export function isOtherKind(lack: Site["lack"], knew: Known): boolean {
  return lack?.of === "member" && lack.name.startsWith(".") && knew.shape !== null;
}

export function renameAt(
  { written, marks, lack }: Site,
  { name: from, qualifiedName }: Known,
  to: string,
): Fault["rename"] {
  // Only an import that spells the name in its module's is mended by a new name.
  if (lack?.of === "module" && !lack.specifier.endsWith(`.${from}`)) return undefined;
  if (lastWordOf(written) !== from || marks & Mark.indirect || !qualifiedName) return undefined;
  const text = marks & Mark.shorthandKey ? `${to}: ${from}` : marks & Mark.shorthandValue ? `${from}: ${to}` : to;
  return { from, to, text };
}

/** A type and the file that is named after it have got a new name together. */
function isRenamedWithFile(knew: Known, target: CodeAgent): boolean {
  const isNamesake = ({ path, name }: Known) => stemOf(path) === name;
  return isNamesake(knew) && isNamesake(target) && folderOf(knew.path) === folderOf(target.path);
}

export function describeLoss(knew: Known, target: CodeAgent | undefined): string {
  const isFile = knew.qualifiedName === "";
  if (!target)
    return `${knew.shape?.overload === undefined ? knew.name : `${knew.name}(${knew.shape.overload})`} was removed from ${isFile ? "the project" : knew.path}`;
  const { name, path } = target;
  if (path !== knew.path && !isRenamedWithFile(knew, target)) {
    return `${knew.name} moved from ${knew.path} to ${path}${name === knew.name || isFile ? "" : ` as ${name}`}`;
  }
  if (name === knew.name) return `${name} of ${path} can no longer be reached by that name`;
  return `${knew.name} was renamed to ${name} in ${path}`;
}
