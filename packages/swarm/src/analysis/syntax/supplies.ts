// Apart from grammar.ts, so that the published types do not reach web-tree-sitter's, which need @types/emscripten.

/** What parsing needs from outside, since the analyser reads no file and has no clock. */
export interface ParserSupplies {
  /** The bytes of a language's `grammar.file`, or of tree-sitter's own `web-tree-sitter.wasm`. */
  readWasm(name: string): Promise<Uint8Array>;
  /** In milliseconds. */
  now(): number;
  /** How long one parse may take. */
  maxSeconds: number;
}
