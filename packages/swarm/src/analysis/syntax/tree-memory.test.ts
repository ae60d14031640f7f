// languages/contract.test.ts compares the trees that are read from memory with the cursor's, for every grammar.
import { expect, it } from "vitest";
import { SUPPLIES } from "../../files/open-parser.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";

await startRuntime(SUPPLIES);

it("reads a character outside the basic plane wherever the text is cut into chunks", async () => {
  const grammar = await loadGrammar("tree-sitter-python.wasm", SUPPLIES);
  for (const lead of ["a", "ab"]) expect(grammar.parse(`${lead}${"𠮷".repeat(5000)} = 1\n`).errors).toEqual([]);
});

it("gives up at the deadline of the clock that it is handed, and then parses again", async () => {
  let seconds = 0;
  const grammar = await loadGrammar("tree-sitter-python.wasm", {
    ...SUPPLIES,
    now: () => 1000 * seconds++,
    maxSeconds: 2,
  });
  expect(() => grammar.parse("x = f(1)\n".repeat(20_000))).toThrow("Parsing took over 2 seconds");
  expect(grammar.parse("x = 1\n").errors).toEqual([]);
});
