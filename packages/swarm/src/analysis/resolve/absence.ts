// What is missing where a use leads nowhere, and how far that can be trusted.
import { LITERAL, Mark } from "../model/facts.ts";
import type { Use } from "../model/uses.ts";
import type { FileResolution } from "./file-resolution.ts";
import type { ModuleRules } from "./module-rules.ts";
import { takesKeys } from "./records.ts";
import type { Lack } from "./value.ts";

export interface Absence {
  lack: Lack | undefined;
  /** What lacks the name may have others that we cannot see, from a library or from a file that is not read. */
  isOpen: boolean;
  /** What lacks the name makes others as it runs or is compiled. */
  isDynamic: boolean;
  /** It asks another module for a name that this cannot have, so it is wrong even if the name was never there. */
  isInvented: boolean;
  /** It is a bare name, which any included file might have declared. */
  isIncluded?: boolean;
}

export const NO_ABSENCE: Absence = { lack: undefined, isOpen: false, isDynamic: false, isInvented: false };

/** `path` is the file that has the use. */
export function absenceOf(file: FileResolution, use: Use, path: string, rules: ModuleRules | undefined): Absence {
  const { evaluator } = file;
  const step = file.stepOf(use.trail);
  const lack = step.startsWith(LITERAL) ? undefined : file.lackOf(use.trail);
  if (lack?.of === "global" && rules?.isImplicit?.(path, lack.name, true)) return NO_ABSENCE;
  if (lack?.of !== "member") return { ...NO_ABSENCE, lack, isOpen: rules?.generatesModules === true };

  const { holder, name } = lack;
  const isModule = holder.kind === "module" || (holder.kind === "namespace" && !rules?.hasExports);
  const isInside = holder.path === path;
  if (isModule && isInside && rules?.isImplicit?.(path, name, true)) return NO_ABSENCE;
  if (use.marks & Mark.key && !takesKeys(evaluator, holder)) return NO_ABSENCE;
  const isPassedOn = Boolean(use.marks & Mark.key && evaluator.recordOf(holder)?.passesOthersOn);
  const isIncluded = isModule && rules?.includes !== undefined;
  const isBare = isInside && (isModule || holder.isEnclosing);
  const isOpen =
    isPassedOn ||
    ((isModule || !rules?.isOwnMember?.(name)) && evaluator.isOpen(holder)) ||
    Boolean(isBare && rules?.mayLieOutside?.(path, name));
  const isDynamic = evaluator.isDynamic(holder);
  if (rules?.hasFixedMembers && holder.kind === "class") {
    // A bare name that is not a method's may be a package, or a type of a library or one that the build writes.
    const isMember = !holder.isEnclosing || (use.call !== undefined && /^\p{Ll}/u.test(name));
    const isInvented = isMember && !evaluator.isOpen(holder) && !isDynamic && !(use.marks & Mark.guarded);
    return { lack, isOpen, isDynamic, isInvented };
  }

  const sources = file.holdersOf(use.trail);
  const isInvented =
    !isInside &&
    !isOpen &&
    !isDynamic &&
    !(use.marks & (Mark.guarded | Mark.assigned | Mark.indirect)) &&
    sources.every(
      (source) => source.kind === "module" && evaluator.lackIn(source, step) && !evaluator.isDynamic(source),
    ) &&
    // A module that is a table or an object is often asked whether it has something.
    (isModule ||
      (holder.kind === "namespace" &&
        (use.kind === "call" || Boolean(use.marks & Mark.shorthandKey) || use.kind === "import"))) &&
    !rules?.isImplicit?.(holder.path, name, false);
  return { lack, isOpen, isDynamic, isInvented, isIncluded };
}
