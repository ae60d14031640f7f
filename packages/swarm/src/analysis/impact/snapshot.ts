// What the analyser is asked about: the code at one moment. A git tree, a folder and the live index all give one.
import type { CodeAgent } from "../model/code-agent.ts";
import type { Outline, References } from "../model/facts.ts";
import type { Languages } from "../model/language.ts";
import type { ResolvableLanguage } from "../resolve/module-rules.ts";
import type { ProjectView } from "../resolve/project.ts";

/** All that is known of one text of a file. */
export interface FileFacts {
  path: string;
  /** At the indexes that `references` uses. A construct has the same id in both snapshots of a comparison. */
  agents: CodeAgent[];
  outline: Outline;
  references: References;
  /** The line of its first syntax error. */
  errorLine: number | null;
}

/** Files are read when they are asked for, so an answer costs only what it needs. */
export interface Snapshot extends Omit<ProjectView, "outline"> {
  languages: Languages<ResolvableLanguage>;
  /** Undefined for a file that is not there, or is skipped. */
  file(path: string): Promise<FileFacts | undefined>;
  /** A promise only if the file must be read first. After that, it answers at once. */
  outline(path: string): Outline | undefined | Promise<unknown>;
  /** Awaited between the steps of long work, so that a host can answer others meanwhile. */
  giveWay?(): Promise<void>;
}

/** Which files are worth parsing. An answer may hold too many, and never too few. */
export interface Search {
  /** Each with the file that has it, since only languages that share their modules can use it. */
  names: { name: string; path: string /** A second word that a user must spell. */; beside?: string }[];
  /** Files whose importers are wanted, whatever they call the import. */
  modules: string[];
}

/** The newer side of a comparison. */
export interface CurrentSnapshot extends Snapshot {
  search(search: Search): Promise<string[]>;
  /** With a graph, `search` may leave out what is only linked to a construct. These are the files that use one. */
  linkedTo?(ids: string[]): string[];
  /** Likewise, the files with a type that is below one of these. */
  heirsOf?(ids: string[]): string[];
  /** Where a construct is now. Undefined if it is gone. */
  agent(id: string): CodeAgent | undefined;
  /** What the types that had this name are called now. */
  newNamesOf(name: string): string[];
  /**
   * Whether a file that is not read may answer to a path without its extension: an ignored one, even if it is yet to
   * be made, or one in another language. A `stem` that ends in a slash asks about any file of that folder.
   */
  mayHide(stem: string, extension: string): Promise<boolean>;
  text(path: string): Promise<string | undefined>;
}

export interface Comparison {
  before: Snapshot;
  after: CurrentSnapshot;
  /** Each source file that differs, on both sides. */
  files: { path: string; before: FileFacts | undefined; after: FileFacts | undefined }[];
}

/** Something that an answer could not take in. */
export interface Unchecked {
  path: string;
  reason: string;
}
