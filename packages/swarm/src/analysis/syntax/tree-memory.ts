// Copies a tree out of web-tree-sitter's memory. Its cursor crosses into WASM several times for each node, which
// costs as much as the parse itself. This file knows the C structs of the pinned version (subtree.h and
// parser.h, for wasm32), and its test compares the result with the cursor's.
import { SyntaxTree, type Vocabulary } from "./syntax-tree.ts";

/** Offsets into `SubtreeHeapData`, in 32-bit words. */
const PADDING = 1;
const SIZE = 4;
const CHILD_COUNT = 9;
const SYMBOL = 10;
const FLAGS = 11;
const DESCENDANT_COUNT = 14;
const PRODUCTION = 16;

/** Flags of a subtree on the heap. One that is held inline has its own, which `INLINE_*` name. */
const VISIBLE = 1;
const EXTRA = 4;
const MISSING = 1 << 9;
const INLINE = 1;
const INLINE_MISSING = 1 << 5;

/** Offsets into `TSLanguage`, in words. */
const MAX_ALIASES = 9;
const FIELD_SLICES = 16;
const FIELD_ENTRIES = 17;
const ALIASES = 21;

const ERROR_SYMBOL = 0xffff;
/** Words that each run of subtrees keeps on the stack until its next one is read. */
const FRAME = 6;

/**
 * @param root the address of the tree, which is its root node's `id`
 * @returns the same nodes as a cursor visits. An ERROR node has the last symbol of the vocabulary.
 */
export function copyTree(heap: Int32Array, root: number, text: string, vocabulary: Vocabulary): SyntaxTree {
  const halves = new Uint16Array(heap.buffer);
  const language = (heap[(root >> 2) + 2] ?? 0) >> 2;
  const maxAliases = (heap[language + MAX_ALIASES] ?? 0) & 0xffff;
  const aliases = (heap[language + ALIASES] ?? 0) >> 1;
  const slices = (heap[language + FIELD_SLICES] ?? 0) >> 1;
  const entries = (heap[language + FIELD_ENTRIES] ?? 0) >> 1;

  const top = heap[root >> 2] ?? 0;
  const hasChildren = !(top & INLINE) && heap[(top >> 2) + CHILD_COUNT] !== 0;
  const tree = new SyntaxTree(text, vocabulary, 1 + (hasChildren ? (heap[(top >> 2) + DESCENDANT_COUNT] ?? 0) : 0));
  const { symbols, fields, starts, ends, after, parents } = tree;

  let stack = new Int32Array(256 * FRAME);
  let depth = 0;
  let count = 0;
  // In bytes, of which a UTF-16 unit has two.
  let position = 0;
  // The run of subtrees being read, and what their parent says about them.
  let slot = root >> 2;
  let lastSlot = slot + 2;
  let production = 0;
  let index = 0;
  let inheritedField = 0;
  let parent = -1;

  for (;;) {
    if (slot === lastSlot) {
      if (depth === 0) return tree;
      depth -= FRAME;
      slot = stack[depth] ?? 0;
      lastSlot = stack[depth + 1] ?? 0;
      production = stack[depth + 2] ?? 0;
      index = stack[depth + 3] ?? 0;
      inheritedField = stack[depth + 4] ?? 0;
      parent = stack[depth + 5] ?? 0;
      continue;
    }

    const word = heap[slot] ?? 0;
    const data = word >> 2;
    let symbol: number;
    let flags: number;
    let start: number;
    let end: number;
    let children = 0;
    if (word & INLINE) {
      const sizes = heap[slot + 1] ?? 0;
      symbol = (word >> 8) & 0xff;
      flags = ((word >> 1) & (VISIBLE | EXTRA)) | (word & INLINE_MISSING ? MISSING : 0);
      start = position + ((sizes >> 16) & 0xff);
      end = start + (sizes >>> 24);
    } else {
      symbol = (heap[data + SYMBOL] ?? 0) & 0xffff;
      flags = heap[data + FLAGS] ?? 0;
      start = position + (heap[data + PADDING] ?? 0);
      end = start + (heap[data + SIZE] ?? 0);
      children = heap[data + CHILD_COUNT] ?? 0;
    }
    slot += 2;

    let field = 0;
    if (!(flags & EXTRA)) {
      field = inheritedField;
      if (production !== 0) {
        const alias = halves[aliases + production * maxAliases + index] ?? 0;
        if (alias !== 0) {
          symbol = alias;
          flags |= VISIBLE;
        }
        let entry = entries + 2 * (halves[slices + 2 * production] ?? 0);
        const lastEntry = entry + 2 * (halves[slices + 2 * production + 1] ?? 0);
        // An entry's second half is the child's index, with a high byte that is set if the field lies further down.
        while (entry < lastEntry && halves[entry + 1] !== index) entry += 2;
        if (entry < lastEntry) field = halves[entry] ?? 0;
      }
      index++;
    }

    const visible = (flags & VISIBLE) !== 0 || count === 0;
    if (visible) {
      symbols[count] = symbol === ERROR_SYMBOL ? vocabulary.types.length - 1 : symbol;
      fields[count] = field;
      starts[count] = start >> 1;
      ends[count] = end >> 1;
      parents[count] = parent;
      after[count] = count + 1 + (children === 0 ? 0 : (heap[data + DESCENDANT_COUNT] ?? 0));
      count++;
    }
    if (symbol === ERROR_SYMBOL || flags & MISSING) tree.errors.push(count - 1);
    if (children === 0) {
      position = end;
      continue;
    }

    // Most subtrees are an only child, and leave nothing to come back to.
    if (slot !== lastSlot) {
      if (depth === stack.length) stack = doubled(stack);
      stack[depth] = slot;
      stack[depth + 1] = lastSlot;
      stack[depth + 2] = production;
      stack[depth + 3] = index;
      stack[depth + 4] = inheritedField;
      stack[depth + 5] = parent;
      depth += FRAME;
    }
    // Children lie just before their parent.
    slot = data - 2 * children;
    lastSlot = data;
    production = (heap[data + PRODUCTION] ?? 0) >>> 16;
    index = 0;
    inheritedField = visible ? 0 : field;
    if (visible) parent = count - 1;
  }
}

function doubled(stack: Int32Array) {
  const larger = new Int32Array(2 * stack.length);
  larger.set(stack);
  return larger;
}
