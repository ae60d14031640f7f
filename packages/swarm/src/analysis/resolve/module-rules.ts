import type { CallShape } from "../model/facts.ts";
import type { Language } from "../model/language.ts";
import type { Project } from "./project.ts";
import type { Value } from "./value.ts";

export interface ResolvableLanguage extends Language {
  /** A language without this has constructs, but no edges. */
  modules?(): Promise<ModuleRulesFactory>;
}

/** How one language's modules map to files. */
export interface ModuleRules {
  /** The file that an import in the file `from` names. */
  find(specifier: string, from: string): string | undefined;
  /** A module that a name in the module at `path` reaches. If it is bound there at all, it is to nothing known. */
  child?(path: string, name: string, isBound: boolean): string | undefined;
  /** The other file that gives the file at `path` a name which that neither declares nor imports. */
  neighbour?(path: string, name: string): string | undefined;
  /** Whether a package outside the project may give the file such a name. */
  mayLieOutside?(path: string, name: string): boolean;
  /** The members that every type has. */
  rootMembers?: ReadonlySet<string>;
  /** A class has only the members that it and its bases declare, so to ask for another is a mistake. */
  hasFixedMembers?: true;
  /** An import can name a member of a class. */
  importsMembers?: true;
  /** A build may write modules beside the project's own, so one that was never there is only a guess. */
  generatesModules?: true;
  /** Other files see only what a file exports. */
  hasExports?: true;
  /** The files of a folder share their top-level names. */
  sharesFolder?: true;
  /** An import pastes a file in, so that all of them share their names. See `TranslationUnit`. */
  includes?: {
    /** Whether an include that leads to no file may be one of the project's, with any names in it. */
    hidesNames(specifier: string): boolean;
  };
  /** The folders whose files may add methods to a type that is defined at `path`. */
  methodFolders?(path: string): string[];
  /** Whether a wildcard import passes over a name, when the module does not list its own. */
  isPrivate?(name: string): boolean;
  /** Whether a module may have a name that no file binds. `isInside` is set for code in that very module. */
  isImplicit?(path: string, name: string, isInside: boolean): boolean;
  /** Whether a type can have a member of this name only by declaring it, whatever libraries it builds on. */
  isOwnMember?(name: string): boolean;
  /** For an import that can only mean a file of the project, where that file would be, without its extension. */
  placeOf?(specifier: string, from: string): string | undefined;
  /** The methods that calling a class runs. The first that the class has is taken. */
  constructors?: string[];
  /** A constructor has the name of its class instead, and is not inherited. */
  namesakeConstructors?: true;
  /** A method hides only the inherited one with its own parameters, and not the other overloads. */
  inheritsOverloads?: true;
  /** Whether a call in the file `from` may mean an overload that the language or its library adds to a function or a class. */
  addsOverload?(callee: Value, call: CallShape, from: string): boolean;
}

/** Rules are made anew for each resolver, so they may remember what they work out. */
export type ModuleRulesFactory = (project: Project) => ModuleRules;
