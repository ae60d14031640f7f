export type Replacement = [old: string, replacement: string];

/** A project of fixtures/, and how a test is run in it. */
export interface Suite {
  language: "python" | "typescript" | "go" | "rust";
  /** Its folder in fixtures/. */
  fixture: string;
  /** The file that every task edits. */
  file: string;
  /** The file whose signatures change. */
  library: string;
  /** The test's file, given a task's `test`. */
  testFile(test: string): [path: string, content: string];
  /** Commands that all succeed if the test passes. */
  commands: string[][];
  /** Fails if the file named after it has a syntax error, by the language's own parser. */
  syntaxCheck: string[];
  tasks: Task[];
}

export type Task = {
  /** The qualified name of the construct to edit. */
  agent: string;
  /** Prompts are tuned on `tuning`. Figures are reported on the others. */
  half: "tuning" | "held-out" | "fresh";
  test: string;
} & (
  | ({ kind: "edit" | "import"; request: string } & Edit)
  | ({
      kind: "search";
      request: string;
      /** The file that holds the fact which the edit needs. The baseline is handed it, and Remora must find it. */
      source: string;
    } & Edit)
  | ({
      kind: "signature";
      /** What the user changes in the library and saves. The first is the signature. */
      change: [Replacement, ...Replacement[]];
    } & Edit)
  | { kind: "new-file"; request: string; path: string; solution: string }
);

interface Edit {
  /** One way to pass, which shows that the task can be done. No model sees it. */
  solution: Replacement[];
}
