import type { CodeAgent } from "../model/code-agent.ts";
import type { CallShape } from "../model/facts.ts";

/** What a construct relied on, as it was then. For what is no construct, such as a constant, the id is its selector. */
export type Known = Pick<CodeAgent, "id" | "name" | "qualifiedName" | "path" | "signature" | "shape">;

/**
 * One construct's reliance on one thing that a change has put in doubt. It holds all that the judge needs of the
 * past, so the live index can keep it and have it judged again after each save.
 */
export interface Suspect {
  userId: string;
  /** The user's `ownHash` before the change. */
  userHash: number | undefined;
  /** The user changed together with what it uses, so its author has presumably seen to it. */
  isAccompanied: boolean;
  knew: Known;
  /**
   * `reached`: it led to a construct. `bound`: to a name that is none. `invented`: it was never there.
   * `listed`: it gives a record its fields, which `knew.shape` has as they were.
   */
  origin: "reached" | "bound" | "invented" | "listed";
  /** The qualified name that a name which is no construct was renamed to, or the name that a misdeclared user should take. */
  successor?: string;
  /** Each way that the user spells it. */
  written: string[];
  /** What it missed already where it spelled the same name on another receiver, by `lackKey`. */
  lacked?: string[];
  /** The calls that it made. */
  calls: CallShape[];
  /** False for a method that was matched by name alone. */
  certain: boolean;
  /** It is the constructor of the class that the user calls. */
  isImplied: boolean;
  /** The imports that it went through. If one leads nowhere now, it has not become a library's. Undefined for any. */
  modules: string[] | undefined;
  /** Set if the user overrides what it knew, or is a type that owes it. */
  contract?: Contract;
  /** What it knew is the prototype of the user, or else the user is a prototype and knew its definition. */
  counterpart?: "prototype" | "definition";
  /** The user is wrong in itself, as an overload signature that has lost its function is. What it knew is itself. */
  isMisdeclared?: true;
}

export interface Contract {
  /** The type that is bound. Undefined for a table, which is no construct. */
  typeId: string | undefined;
  /** What it is used as, where only that binds it. */
  interfaceId: string | undefined;
  /** The change made the override, or the type. */
  isNew: boolean;
  /** The kinds of breach that it was in before. */
  excused: string[];
  /** Files that create the type, or use it as the interface. */
  witnesses: string[];
  /** Every file whose change may mend it, or the folder where any file of a package may. */
  paths: string[];
}
