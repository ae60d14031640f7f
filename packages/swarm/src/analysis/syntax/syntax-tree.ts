import type { Mask } from "./mask.ts";

/** A node is its index in the tree's arrays. */
export type Node = number;

/** No node. Every method takes it, and answers as for an empty leaf. */
export const NONE: Node = -1;

/** A grammar's names, by number. An anonymous token, such as a keyword or a bracket, has the type `""`. */
export interface Vocabulary {
  types: string[];
  /** By the same number as `types`. */
  isComment: boolean[];
  fields: string[];
}

/** A definition that a tags query found. */
export interface Tag {
  /** What follows `definition.` in its capture. */
  kind: string;
  node: Node;
  name: Node;
  /** Its list of parameters, where their types tell overloads apart. */
  parameters: Node;
}

/**
 * A syntax tree as flat arrays in source order, parents first. A node's descendants are the nodes between it and
 * `after[node]`, so most of a tree can be read by a loop, however deep it is.
 */
export class SyntaxTree {
  readonly symbols: Uint16Array;
  readonly fields: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly after: Int32Array;
  readonly parents: Int32Array;
  /** Nodes that the parser could not place, or had to make up. */
  readonly errors: Node[] = [];
  /** Set if the grammar was shown another text than this. */
  mask: Mask | undefined;
  /** Empty unless the language has a tags query. */
  tags: Tag[] = [];
  private readonly matches = new Map<RegExp, boolean>();

  constructor(
    public text: string,
    readonly vocabulary: Vocabulary,
    readonly size: number,
  ) {
    this.symbols = new Uint16Array(size);
    this.fields = new Uint8Array(size);
    this.starts = new Int32Array(size);
    this.ends = new Int32Array(size);
    this.after = new Int32Array(size);
    this.parents = new Int32Array(size);
  }

  copy(): SyntaxTree {
    const copy = new SyntaxTree(this.text, this.vocabulary, this.size);
    for (const part of ["symbols", "fields", "starts", "ends", "after", "parents"] as const) copy[part].set(this[part]);
    for (const error of this.errors) copy.errors.push(error);
    return copy;
  }

  /** Lays the tree over another text. */
  moveTo(text: string, move: (offset: number) => number): void {
    this.text = text;
    this.matches.clear();
    this.starts.set(this.starts.map(move));
    this.ends.set(this.ends.map(move));
  }

  /** A copy of the tree of a mask's text that lies over its source. */
  unmasked(mask: Mask): SyntaxTree {
    const tree = new SyntaxTree(this.text, this.vocabulary, this.size);
    for (const part of ["symbols", "fields", "starts", "ends", "after", "parents"] as const) tree[part].set(this[part]);
    for (const error of this.errors) tree.errors.push(error);
    tree.moveTo(mask.source, (offset) => Math.min(offset, mask.source.length));
    tree.mask = mask;
    return tree;
  }

  /** Moves a node's start over text that a mask kept from the grammar. */
  stretch(node: Node, start: number): void {
    this.starts[node] = start;
  }

  type(node: Node): string {
    return node < 0 ? "" : (this.vocabulary.types[this.symbols[node] ?? 0] ?? "");
  }

  /** The name of the field that the node fills in its parent, or `""`. */
  field(node: Node): string {
    return node < 0 ? "" : (this.vocabulary.fields[this.fields[node] ?? 0] ?? "");
  }

  start(node: Node): number {
    return node < 0 ? 0 : (this.starts[node] ?? 0);
  }

  end(node: Node): number {
    return node < 0 ? 0 : (this.ends[node] ?? 0);
  }

  source(node: Node): string {
    return this.text.slice(this.start(node), this.end(node));
  }

  parent(node: Node): Node {
    return node < 0 ? NONE : (this.parents[node] ?? NONE);
  }

  /** The first node that is not inside this one. */
  skip(node: Node): Node {
    return node < 0 ? 0 : (this.after[node] ?? 0);
  }

  isLeaf(node: Node): boolean {
    return this.skip(node) === node + 1;
  }

  /** The first child of any kind, even a keyword or a comment. `first` passes over those. */
  firstChild(node: Node): Node {
    return this.isLeaf(node) ? NONE : node + 1;
  }

  /** The token that the node ends with, such as the `c` of `a.b.c`. A leaf ends with itself. */
  lastLeaf(node: Node): Node {
    return this.skip(node) - 1;
  }

  next(node: Node): Node {
    const next = this.skip(node);
    return next < this.skip(this.parent(node)) ? next : NONE;
  }

  previous(node: Node): Node {
    const parent = this.parent(node);
    let previous = node - 1;
    while (previous > parent && this.parent(previous) !== parent) previous = this.parent(previous);
    return previous > parent ? previous : NONE;
  }

  /** The first child in a field. */
  child(node: Node, field: string): Node {
    for (let child = node + 1, end = this.skip(node); child < end; child = this.skip(child)) {
      if (this.field(child) === field) return child;
    }
    return NONE;
  }

  childOfType(node: Node, type: string): Node {
    for (let child = node + 1, end = this.skip(node); child < end; child = this.skip(child)) {
      if (this.type(child) === type) return child;
    }
    return NONE;
  }

  /** The named children without comments, or only those in a field. */
  children(node: Node, field?: string): Node[] {
    const children: Node[] = [];
    for (let child = node + 1, end = this.skip(node); child < end; child = this.skip(child)) {
      if (this.isCode(child) && (field === undefined || this.field(child) === field)) children.push(child);
    }
    return children;
  }

  /** The first named child that is not a comment. */
  first(node: Node): Node {
    for (let child = node + 1, end = this.skip(node); child < end; child = this.skip(child)) {
      if (this.isCode(child)) return child;
    }
    return NONE;
  }

  /** Whether one of the node's children is this keyword or punctuation. */
  hasToken(node: Node, token: string): boolean {
    for (let child = node + 1, end = this.skip(node); child < end; child = this.skip(child)) {
      if (this.type(child) === "" && this.is(child, token)) return true;
    }
    return false;
  }

  /** Whether the node's text is this. */
  is(node: Node, text: string): boolean {
    const start = this.start(node);
    return this.end(node) - start === text.length && this.text.startsWith(text, start);
  }

  /** Whether a pattern matches anywhere in the text. Each pattern reads it once, however many nodes ask. */
  mentions(pattern: RegExp): boolean {
    const found = this.matches.get(pattern) ?? pattern.test(this.text);
    this.matches.set(pattern, found);
    return found;
  }

  isComment(node: Node): boolean {
    return node >= 0 && this.vocabulary.isComment[this.symbols[node] ?? 0] === true;
  }

  private isCode(node: Node): boolean {
    return this.type(node) !== "" && !this.isComment(node);
  }
}
