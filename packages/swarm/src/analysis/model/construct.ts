import type { NodeType } from "@remora/protocol";
import type { Shape } from "./signatures.ts";

/** A piece of source that is an agent, as the parser found it. It has no id: identity is the index's job. */
export interface Construct {
  name: string;
  /** Dotted, and unique in its file: a repeat ends in `#2`. The file's own is empty. */
  qualifiedName: string;
  type: NodeType;
  /** Its parent's index among the file's constructs, or -1 for the file. */
  parent: number;
  /** UTF-16 offsets into the text. They take in decorators, attributes, `export` and a closing semicolon. */
  start: number;
  end: number;
  /** Where it starts once decorators and attributes are passed over. */
  headStart: number;
  startLine: number;
  endLine: number;
  nameLine: number;
  /** UTF-8 bytes from 0. The end is exclusive. */
  startColumn: number;
  endColumn: number;
  /** Of its text without its children's, and blind to what a formatter changes. A safe integer, like the next. */
  ownHash: number;
  /** Of its whole text, as blind, and without its own name: equal after a rename or a move. */
  bodyHash: number;
  /** How many tokens that text has. Very short bodies match by chance. */
  size: number;
  /** A short digest of the body, for `similarity`. */
  sketch: string;
  /** Its head on one line, such as `def load(path, *, strict=False) -> Config`. */
  signature: string;
  /** What its callers rely on. Null for what is not a function, and for a function whose head does not parse. */
  shape: Shape | null;
  isTest: boolean;
}
