/** The kinds of change that are meant to break a project, and what the report calls them. */
export const BREAKING = {
  function: "A function is renamed, or gains a parameter",
  method: "A method is renamed, or gains a parameter",
  contract: "An interface, abstract or trait method changes",
  constant: "A constant or variable is renamed",
  field: "A field is renamed",
  call: "A call is edited so that it no longer fits",
  variant: "A variant is renamed",
  implementation: "An implementation stops fitting",
  import: "A name is imported that the module lacks",
  prop: "A component's prop is renamed, or becomes required",
  tag: "A tag is edited so that it lacks a required prop",
};

export const HARMLESS = {
  "optional-parameter": "An optional parameter is added",
  "unused-renamed": "Something unused is renamed",
  "local-renamed": "A local or a parameter is renamed",
  "fitting-call": "A call is edited and still fits",
  "new-call": "A valid call is added",
  "new-import": "A valid import is added",
  "field-added": "A field or a variant is added",
  "method-added": "A method is added",
  "override-removed": "An override is removed",
  "looser-type": "A signature's type is respelled or loosened",
  "optional-prop": "An optional prop is added, or one becomes optional",
  "fitting-tag": "A tag is edited and still fits",
  layout: "Formatting or a comment changes",
  body: "A body is edited",
};

export type Kind = keyof typeof BREAKING | keyof typeof HARMLESS;

/** All that the benchmark knows about a language. Each file in `languages/` has one as its default export. */
export interface Language {
  /** Its name in ast-grep. */
  grammar: string;
  /** By grammar, globs for the files that ast-grep would take for another language, or for none. */
  alsoReads?: Record<string, string[]>;
  projects: Project[];
  /** Puts a project's source in the empty folder `into`, with whatever config the compiler needs. */
  download(project: Project, into: string): Promise<void>;
  /** `root` is a copy of the project that the compiler may write to. */
  compiler(root: string): Promise<Compiler>;
  /** Selects the names of functions, methods and classes where they are declared. */
  callables: Selector[];
  mutators: Partial<Record<Kind, Mutator[]>>;
}

export interface Project {
  /** As its registry spells it. */
  name: string;
  version: string;
  use: "tuning" | "held out";
}

export interface Compiler {
  /** The errors in the files as they are on disk now. */
  errors(): Promise<CompilerError[]>;
  close?(): void;
}

export interface CompilerError {
  /** Relative to the root. */
  path: string;
  /** From 1. */
  line: number;
  code: string;
  message: string;
}

/**
 * A path of tree-sitter node types, such as `class_body > method_definition > name:property_identifier`.
 * `>` is a child, `>>` any descendant, `a|b` either type, and `name:` the field of the parent that holds the node.
 * A grammar in parentheses may come first, as in `(html) start_tag`, for a language that has two.
 */
export type Selector = string;

export type Mutator = [Selector, Edit];

/** The text to put in a node's place, or nothing if the node does not suit. */
export type Edit = (site: Site) => string | undefined;

export interface Site {
  text: string;
  /** The file's text on either side of the node. */
  before: string;
  after: string;
  /** How often a word occurs in the project's source. */
  mentions(word: string): number;
  /** How many of the project's functions, methods and classes have this name. */
  declarations(name: string): number;
  /** Whether the pattern matches in any of the project's source. */
  anywhere(pattern: RegExp): boolean;
}
