export type Replacement = [old: string, replacement: string];

/** A project of fixtures/, and how a test is run in it. */
export interface Suite {
  language: "python" | "typescript" | "go" | "rust";
  /** The file that every task edits. */
  file: string;
  /** The file whose signatures change. */
  library: string;
  /** The test's file, given a task's `test`. */
  testFile(test: string): [path: string, content: string];
  /** Commands that all succeed if the test passes. */
  commands: string[][];
  /** Fails if `file` has a syntax error, by the language's own parser. */
  syntaxCheck: string[];
  tasks: Task[];
}

export type Task = {
  /** The qualified name of the construct to edit. */
  agent: string;
  /** Prompts are tuned on `tuning`, and figures are reported on `held-out`. */
  half: "tuning" | "held-out";
  test: string;
  /** One way to pass, which shows that the task can be done. No model sees it. */
  solution: Replacement[];
} & (
  | { kind: "edit" | "import"; request: string }
  | {
      kind: "signature";
      /** What the user changes in the library and saves. The first is the signature. */
      change: [Replacement, ...Replacement[]];
    }
);
