import type { Outline } from "../model/facts.ts";
import type { Languages } from "../model/language.ts";
import { baseName, folderOf } from "../model/paths.ts";
import { configKey } from "./lookups.ts";

/** The project as the resolver sees it. Paths are POSIX paths from the root, which is `""`. */
export interface ProjectView {
  outline(path: string): Outline | undefined;
  /** The paths of the indexed source files directly in a folder. */
  filesIn(folder: string): string[];
  /** Every indexed source file and resolver config. Only a search for a workspace's packages reads this. */
  paths(): Iterable<string>;
  /** The text of a file that is among some language's `configFiles`. */
  readFile(path: string): string | undefined;
  /** The name of the root folder. */
  rootName: string;
}

/** A project's files, with a memory of what was worked out from them and of what that depended on. */
export class Project {
  /** Gathers the keys of whatever is consulted. */
  lookups = new Set<string>();
  private readonly folders = new Map<string, Set<string>>();

  constructor(
    readonly view: ProjectView,
    readonly languages: Languages,
  ) {}

  filesIn(folder: string): ReadonlySet<string> {
    let files = this.folders.get(folder);
    if (!files) {
      const prefix = folder ? `${folder}/` : "";
      files = new Set(this.view.filesIn(folder).map((file) => (file.includes("/") ? file : prefix + file)));
      this.folders.set(folder, files);
    }
    return files;
  }

  has(path: string): boolean {
    return this.filesIn(folderOf(path)).has(path);
  }

  /** Whether any source file lies in this file's folder, or below it. */
  hasFolderOf(path: string): boolean {
    const folder = folderOf(path);
    return folder === "" || this.filesIn(folder).size > 0 || this.allFolders("").includes(folder);
  }

  /** Reads and parses a config file. One that is missing or malformed gives undefined. */
  readConfig(path: string, parse: (text: string) => unknown): unknown {
    this.lookups.add(configKey(this.languages.configKind(path) ?? baseName(path)));
    const text = path.startsWith("..") ? undefined : this.view.readFile(path);
    try {
      return text === undefined ? undefined : parse(text.replace(/^\uFEFF/, ""));
    } catch {
      return undefined;
    }
  }

  /** Runs work whose keys are noted in `lookups`, and not for the file in hand. */
  noting<T>(lookups: Set<string>, work: () => T): T {
    const outer = this.lookups;
    this.lookups = lookups;
    try {
      return work();
    } finally {
      this.lookups = outer;
    }
  }

  /** Makes a function remember its answers. Each time it gives one, it notes the keys that this depended on. */
  remember<T>(compute: (key: string) => T): (key: string) => T {
    const answers = new Map<string, { value: T; lookups: Set<string> }>();
    return (key) => {
      let answer = answers.get(key);
      if (!answer) {
        const lookups = new Set<string>();
        answer = { value: this.noting(lookups, () => compute(key)), lookups };
        answers.set(key, answer);
      }
      for (const lookup of answer.lookups) this.lookups.add(lookup);
      return answer.value;
    };
  }

  /** The same for finding a module, whose answer is one for all the files of a folder. */
  rememberByFolder<T>(find: (specifier: string, folder: string) => T): (specifier: string, from: string) => T {
    const remembered = this.remember((key) => {
      const [folder = "", specifier = ""] = key.split("\0");
      return find(specifier, folder);
    });
    return (specifier, from) => remembered(`${folderOf(from)}\0${specifier}`);
  }

  /** Every folder that has a source file or a resolver config below it. */
  readonly allFolders = this.remember((): string[] => {
    const folders = new Set<string>();
    for (const path of this.view.paths()) {
      for (let folder = folderOf(path); folder && !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
    }
    return [...folders].sort();
  });
}

/** The value at a path of keys in parsed JSON or TOML. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((at, key) => entriesOf(at).find(([name]) => name === key)?.[1], value);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** The strings of a setting that may be one string or a list. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
