// A grammar packs most of its parse table into lists, which the parser searches at every step. Spreading them into
// plain rows takes milliseconds and a few megabytes, and pays when many files follow. Like tree-memory.ts, this knows
// the pinned version's parser.h.

/** Offsets into `TSLanguage`, in 32-bit words. */
const SYMBOL_COUNT = 1;
const STATE_COUNT = 5;
const PLAIN_STATE_COUNT = 6;
const PLAIN_TABLE = 10;
const PACKED_TABLE = 11;
const PACKED_OFFSETS = 12;

/** web-tree-sitter's memory. An allocation can replace the view. */
export interface WasmMemory {
  HEAP32: Int32Array;
  _calloc(count: number, size: number): number;
}

/** @param root the address of any tree in the grammar */
export function spreadParseTable(memory: WasmMemory, root: number): void {
  const language = (memory.HEAP32[(root >> 2) + 2] ?? 0) >> 2;
  const field = (offset: number): number => memory.HEAP32[language + offset] ?? 0;
  const [symbols, states, plainStates] = [field(SYMBOL_COUNT), field(STATE_COUNT), field(PLAIN_STATE_COUNT)];
  const address = memory._calloc(states * symbols, 2);
  if (address === 0) return;

  const heap = memory.HEAP32;
  const halves = new Uint16Array(heap.buffer);
  const table = halves.subarray(address >> 1);
  table.set(halves.subarray(field(PLAIN_TABLE) >> 1).subarray(0, plainStates * symbols));
  for (let state = plainStates; state < states; state++) {
    let at = (field(PACKED_TABLE) >> 1) + (heap[(field(PACKED_OFFSETS) >> 2) + state - plainStates] ?? 0);
    // A count of groups, and for each its value, a count of symbols and those symbols.
    for (let groups = halves[at++] ?? 0; groups > 0; groups--) {
      const value = halves[at++] ?? 0;
      for (let left = halves[at++] ?? 0; left > 0; left--) table[state * symbols + (halves[at++] ?? 0)] = value;
    }
  }
  heap[language + PLAIN_TABLE] = address;
  heap[language + PLAIN_STATE_COUNT] = states;
}
