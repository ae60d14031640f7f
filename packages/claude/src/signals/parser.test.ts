import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type ParsedSignals, parseSignals, SignalParser } from "./parser.ts";

const DONE = "<axiom>COMPLETE</axiom>";
const types = (text: string) => parseSignals(text).signals.map(({ type }) => type);

function inPieces(pieces: (string | Uint8Array)[]): ParsedSignals {
  const parser = new SignalParser();
  const parts = [...pieces.map((piece) => parser.push(piece)), parser.end()];
  return { signals: parts.flatMap((part) => part.signals), errors: parts.flatMap((part) => part.errors) };
}

describe("a tag", () => {
  it.each([
    ["COMPLETE", "COMPLETE", null],
    [" RESOLVED: ", "RESOLVED", null],
    ["BLOCKED:needs node < 20: see CI", "BLOCKED", "needs node < 20: see CI"],
    ["PENDING: <b>or</b> `a` or ``b``?\n", "PENDING", "<b>or</b> `a` or ``b``?"],
    ["PROGRESS:0", "PROGRESS", "0"],
    ["PROGRESS: 100", "PROGRESS", "100"],
    ["DISCOVERY_LOCAL:é😀\n\nand more", "DISCOVERY_LOCAL", "é😀\n\nand more"],
    ["DISCOVERY_GLOBAL:run\n```\nmake\n```", "DISCOVERY_GLOBAL", "run\n```\nmake\n```"],
  ])("reads %j", (body, type, payload) => {
    expect(parseSignals(`So: <axiom>${body}</axiom>, then ${DONE}`)).toEqual({
      signals: [
        { type, payload },
        { type: "COMPLETE", payload: null },
      ],
      errors: [],
    });
  });

  it.each([
    ["<axiom>PROGRESS:150</axiom>", "SIGNAL_INVALID_PAYLOAD"],
    ["<axiom>PROGRESS:-1</axiom>", "SIGNAL_INVALID_PAYLOAD"],
    ["<axiom>PROGRESS:4.5</axiom>", "SIGNAL_INVALID_PAYLOAD"],
    ["<axiom>COMPLETE:not quite</axiom>", "SIGNAL_INVALID_PAYLOAD"],
    ["<axiom>BLOCKED</axiom>", "SIGNAL_MISSING_PAYLOAD"],
    ["<axiom>BLOCKED: </axiom>", "SIGNAL_MISSING_PAYLOAD"],
    ["<axiom>COMPLET</axiom>", "SIGNAL_UNKNOWN_TYPE"],
    ["<axiom>constructor</axiom>", "SIGNAL_UNKNOWN_TYPE"],
    ["<axiom></axiom>", "SIGNAL_MALFORMED"],
    ["<axiom>all is well</axiom>", "SIGNAL_MALFORMED"],
    ["<axiom>COMPLETE", "SIGNAL_MALFORMED"],
  ])("refuses %s", (raw, code) => {
    expect(parseSignals(raw)).toEqual({ signals: [], errors: [{ code, raw }] });
  });

  it("that is never closed does not swallow the next", () => {
    expect(parseSignals(`<axiom>PROGRESS:5 ${DONE}`)).toEqual({
      signals: [{ type: "COMPLETE", payload: null }],
      errors: [{ code: "SIGNAL_MALFORMED", raw: "<axiom>PROGRESS:5 " }],
    });
  });

  it("over the limit is cut short and refused", () => {
    const { signals, errors } = inPieces(["<axiom>BLOCKED:", ...Array(100).fill("x".repeat(9999)), "</axiom>", DONE]);
    expect(signals).toEqual([{ type: "COMPLETE", payload: null }]);
    expect(errors.map(({ code, raw }) => [code, raw.length])).toEqual([["SIGNAL_MALFORMED", 200]]);
  });

  it("may have a type of the caller's own", () => {
    const options = {
      types: { SHIPPED: { payload: "required", validate: (text: string) => text[0] === "v" } },
    } as const;
    expect(parseSignals("<axiom>SHIPPED:v2</axiom><axiom>SHIPPED:2</axiom>", options)).toEqual({
      signals: [{ type: "SHIPPED", payload: "v2" }],
      errors: [{ code: "SIGNAL_INVALID_PAYLOAD", raw: "<axiom>SHIPPED:2</axiom>" }],
    });
  });
});

describe("code", () => {
  it.each([
    `I will say \`${DONE}\` later`,
    `\`\`a \` ${DONE}\`\``,
    `\`two\nlines ${DONE}\``,
    `\`<axiom>\` as in \`${DONE}\``,
    `\`\`\`\n${DONE}\n\`\`\``,
    `\`\`\`${DONE}\`\`\``,
    `\`\`\`xml\r\n\r\n${DONE}`,
    `~~~\n\`\`\`\n${DONE}\n~~~`,
    `\`\`\`\`md\n\`\`\`\n${DONE}\n\`\`\`\n\`\`\`\``,
    `\`\`\`\n\`\`\`js\n${DONE}`,
    `\`\`\`\n        \`\`\`\n${DONE}`,
    `1. Say:\n   \`\`\`\n\n   ${DONE}\n   \`\`\``,
    `- \`\`\`\n\n  ${DONE}\n  \`\`\``,
    `> \`\`\`\n>\n> ${DONE}\n> \`\`\``,
    "`<axiom>NONSENSE</axiom>`",
  ])("hides the tag in %j", (text) => {
    expect(parseSignals(text)).toEqual({ signals: [], errors: [] });
  });

  it.each([
    `\`a\` ${DONE} \`b\``,
    `it\`s ${DONE}`,
    `it\`s\n\n${DONE} and it\`s late`,
    `\\\` ${DONE} \\\``,
    `\`C:\\\` ${DONE} \`b\``,
    `\`\`\`\r\ncode\r\n\`\`\` \r\n${DONE}`,
    `\`\`\`inline\`\`\`\n${DONE}`,
    `~~gone~~ ~/a ${DONE}`,
    `> ~~~\n> a\n> ~~~\n\n${DONE}`,
  ])("does not hide the tag in %j", (text) => {
    expect(types(text)).toEqual(["COMPLETE"]);
  });

  it("stays code after a bare mention of the tag", () => {
    expect(types(`The <axiom> tag looks like \`${DONE}\`, or:\n\`\`\`\n${DONE}\n${DONE}\n\`\`\``)).toEqual([]);
  });
});

describe("streaming", () => {
  it("gives a signal as soon as its tag ends", () => {
    expect(new SignalParser().push(DONE).signals).toHaveLength(1);
  });

  it("gives one signal for a tag cut at any byte", () => {
    const bytes = Buffer.from("ok <axiom>BLOCKED:é😀 < 20</axiom>");
    for (let cut = 0; cut <= bytes.length; cut++) {
      expect(inPieces([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual({
        signals: [{ type: "BLOCKED", payload: "é😀 < 20" }],
        errors: [],
      });
    }
  });

  it("holds only so many tags behind a stray backtick", () => {
    expect(new SignalParser().push(`\` ${DONE.repeat(1000)}`).signals).toHaveLength(1000);
  });

  it("gives the same results however any text is cut", () => {
    const words = ["<axiom>", "</axiom>", DONE, "<axiom>BLOCKED:", "<", "</", "`", "``", "```", "~~~", "\n", "\r\n"];
    const word = fc.oneof(fc.constantFrom(...words, " ", "- ", "> ", "\\", "é😀", ":"), fc.string({ maxLength: 3 }));
    const property = fc.property(
      fc.array(word, { maxLength: 60, size: "max" }),
      fc.array(fc.nat(12)),
      (parts, sizes) => {
        const text = parts.join("");
        const cut = <T extends string | Buffer>(whole: T) => {
          let at = 0;
          return [...sizes, Infinity].map((size) => {
            at += size;
            return whole.slice(size === Infinity ? sizes.reduce((a, b) => a + b, 0) : at - size, at);
          });
        };
        expect(inPieces(cut(text))).toEqual(parseSignals(text));
        expect(inPieces(cut(Buffer.from(text)))).toEqual(parseSignals(text));
        expect(inPieces(text.split(""))).toEqual(parseSignals(text));
      },
    );
    fc.assert(property, { numRuns: 3000 });
  });
});
