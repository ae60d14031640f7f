import fc from "fast-check";
import { expect, it } from "vitest";
import { hunksBetween, joinLines } from "./hunks.ts";
import { firstConflictLine, rebase } from "./rebase.ts";
import { decodeText, encodeLike } from "./text-format.ts";

const lines = fc.array(fc.constantFrom("a", "b", "c", "", "  d"), { maxLength: 12 });

it("lets changes to neighbouring lines both through", () => {
  expect(rebase("a\nb\nc\n", "a\nB\nc\n", "A\nb\ntyped\nc\n")).toEqual({
    text: "A\nB\ntyped\nc\n",
    hasConflict: false,
  });
});

it("reports two insertions in one place, and takes the same change once", () => {
  expect(firstConflictLine(rebase("a\nz\n", "a\nb\nz\n", "a\nc\nz\n").text)).toBe(2);
  expect(rebase("a\nm\nz\n", "A\nm\nz\n", "A\nm\nZ\n")).toEqual({ text: "A\nm\nZ\n", hasConflict: false });
});

it.each([
  ["a decorator", "@cache\ndef f():\n    a()\n\ndef g():\n    b()\n", "def g():\n    b()\n"],
  ["a last statement", "def f():\n    a()\n\ndef g():\n    b()\n    c()\n", "def f():\n    a()\n"],
])("does not give %s to the neighbour of a function that was deleted", (_, proposed, current) => {
  expect(rebase("def f():\n    a()\n\ndef g():\n    b()\n", proposed, current).hasConflict).toBe(true);
});

it("gives hunks that turn one text into the other", () => {
  const property = fc.property(lines, lines, (before, after) => {
    const result = [...before];
    for (const { start, end, lines: added } of hunksBetween(before, after).reverse())
      result.splice(start, end - start, ...added);
    expect(result).toEqual(after);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it("never loses a typed line", () => {
  const property = fc.property(lines, lines, fc.nat(12), (base, proposed, at) => {
    const current = base.toSpliced(at, 0, "typed");
    expect(rebase(joinLines(base), joinLines(proposed), joinLines(current)).text.split("\n")).toContain("typed");
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

it("writes any text file back byte for byte", () => {
  const piece = fc.constantFrom("a", "\n", "\r\n", "\xe9", "\xc3\xa9", "\xef\xbb\xbf", " ");
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.from(pieces.join(""), "latin1");
    expect(encodeLike(bytes, decodeText(bytes), "a.py")).toEqual(bytes);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});
