import { RemoraError } from "@remora/protocol";
import type { ContractRules } from "./contracts.ts";
import { baseName } from "./paths.ts";

/** What must be known of a language before any file of it is read. languages/descriptor.ts has the rest. */
export interface Language {
  name: string;
  /** Raise this whenever the same text would give other constructs, hashes, outlines or references. */
  version: number;
  /** Without their dots. */
  extensions: string[];
  /** Matches the program in the `#!` line of a script that has no extension. Only for a language without edges. */
  interpreter?: RegExp;
  /** Matches the paths that a minifier may have written. Such a file is skipped if it looks so. */
  minifiable?: RegExp;
  /** The npm package that has the tree-sitter grammar, and its file there. The build copies it to assets/. */
  grammar: {
    package: string;
    file: string;
    /** Its lexer takes V8 longer to optimise than the language's files take to parse. */
    staysUnoptimised?: true;
  };
  /** The names of the files that make a folder the root of a project. */
  markers?: string[];
  /** The files that `modules` may read, by kind. A change to one makes stale whatever read any of its kind. */
  configFiles?: Record<string, RegExp>;
  /** The name, without its extension, of a file that stands for its folder. */
  indexStem?: string;
  /** Finds imports in raw text, with the module as its first group. Needed where a whole module can be imported under any name. */
  quotedImport?: RegExp;
  /** The other ways in which its files may spell a name. */
  otherSpellings?(name: string): string[];
  /** A definition may be looked for in all the files of a folder. `sharesFolder` and `methodFolders` need this. */
  searchesFolders?: true;
  /** A folder is a module merely by holding source files. */
  foldersAreModules?: true;
  /** Without these, an override may have any parameters. */
  contracts?: ContractRules;
  /** Which functions are called with too few or too many arguments on purpose, since nothing refuses that. */
  takesAnyArguments?: "always" | "untyped";
  /** Nothing holds a call to the declared types, so an argument of another type is only a guess. */
  typesAreHints?: true;
  /** Methods so common that a call of one on a value of unknown type makes no edge. */
  commonMethods?: ReadonlySet<string>;
}

export const MAX_SHEBANG = 200;
/** Finds the program's name, past `env` with its options and variables. */
const SHEBANG = /^#![ \t]*(?:\S*\/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*(?:\S*\/)?)?([\w.-]+)/;

/** Some languages, found by the paths of their files. */
export class Languages<L extends Language = Language> {
  readonly #byExtension: ReadonlyMap<string, L>;
  readonly #configFiles: [kind: string, name: RegExp][];

  constructor(readonly all: readonly L[]) {
    this.#byExtension = new Map(all.flatMap((language) => language.extensions.map((ending) => [ending, language])));
    this.#configFiles = [...new Map(all.flatMap(({ configFiles = {} }) => Object.entries(configFiles)))];
  }

  /** Given its text, a script that no extension explains is known by its `#!` line. */
  of(path: string, text?: string): L | undefined {
    const dot = path.lastIndexOf(".");
    const named = dot < 0 ? undefined : this.#byExtension.get(path.slice(dot + 1));
    if (named || text === undefined) return named;
    const program = SHEBANG.exec(text.slice(0, MAX_SHEBANG))?.[1];
    return program ? this.all.find(({ interpreter }) => interpreter?.test(program)) : undefined;
  }

  /** Like `of`, but throws a RemoraError for a file in none of them. */
  require(path: string): L {
    const language = this.of(path);
    if (!language) throw new RemoraError("unknown_language", `${path} is not in a language that Remora reads.`);
    return language;
  }

  /** The kind of config file that this is, if some language's module lookup may read it. */
  configKind(path: string): string | undefined {
    const name = baseName(path);
    return this.#configFiles.find(([, pattern]) => pattern.test(name))?.[0];
  }
}
