// Judges a use that no longer leads to any construct.
import type { CodeAgent } from "../model/code-agent.ts";
import type { Fault } from "./judge-call.ts";
import type { Site } from "./sites.ts";
import type { Known, Suspect } from "./suspect.ts";

/** `target` is what the user knew, as it is now. */
export function judgeLoss(suspect: Suspect, site: Site, target: CodeAgent | undefined): Fault | undefined {
  const { knew, origin } = suspect;
  const { lack, isOpen } = site;
  const isRenamed = target !== undefined && target.name !== knew.name;
  // The class's own suspect speaks for its constructor.
  if (suspect.isImplied) return undefined;
  if (!lack) {
    // It is a variable now, or a library's. Only a guess at a method never had more to go by than the name.
    const isLostGuess = !suspect.certain && isRenamed && site.name === knew.name;
    return isLostGuess ? { summary: describeLoss(knew, target), certain: false, target, isLoss: true } : undefined;
  }
  if (lack.of === "module" && suspect.modules && !suspect.modules.includes(lack.specifier)) return undefined;
  if (origin === "invented")
    return { summary: `${knew.path} has no ${knew.name}`, certain: true, target, isLoss: true };
  // A library's base class or wildcard may well supply a name that the project has dropped.
  return { summary: describeLoss(knew, target), certain: !isOpen || target !== undefined, target, isLoss: true };
}

function describeLoss(knew: Known, target: CodeAgent | undefined): string {
  const isFile = knew.qualifiedName === "";
  if (!target) return `${knew.name} was removed from ${isFile ? "the project" : knew.path}`;
  const { name, path } = target;
  if (path !== knew.path) {
    return `${knew.name} moved from ${knew.path} to ${path}${name === knew.name || isFile ? "" : ` as ${name}`}`;
  }
  if (name === knew.name) return `${name} of ${path} can no longer be reached by that name`;
  return `${knew.name} was renamed to ${name} in ${path}`;
}
