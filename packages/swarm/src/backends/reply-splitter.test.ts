import fc from "fast-check";
import { expect, it } from "vitest";
import { ReplySplitter } from "./reply-splitter.ts";

const TOOLS = new Map([["edit", { properties: { source: { type: "string" }, line: { type: "number" } } }]]);

function split(chunks) {
  const splitter = new ReplySplitter(TOOLS);
  const streamed = chunks.flatMap((chunk) => splitter.push(chunk));
  const { events, calls } = splitter.end();
  const joined = (type) =>
    [...streamed, ...events].reduce((all, event) => all + (event.type === type ? event.text : ""), "");
  return { text: joined("text"), reasoning: joined("reasoning"), calls };
}

function cut(text, places) {
  const ends = [...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

const json = (source) => JSON.stringify({ name: "edit", arguments: { source } });

it.each([
  ["with no closing tag", `<tool_call>\n${json("x")}`, "x"],
  ["with its closing tag inside a string", `<tool_call>${json("</tool_call>")}</tool_call>`, "</tool_call>"],
  ["with raw line breaks", '<tool_call>{"name":"edit","arguments":{"source":"a\n\tb"}}</tool_call>', "a\n\tb"],
  ["in a list", `<tool_call>[${json("x")}]</tool_call>`, "x"],
  ["with no tags", json("x"), "x"],
  ["as Llama writes it", '{"name":"edit","parameters":{"source":"x"}}', "x"],
  ["alone in a fence", `\`\`\`json\n${json("x")}\n\`\`\``, "x"],
  ["with tags, alone in a fence", `\`\`\`xml\n<tool_call>${json("x")}</tool_call>\n\`\`\``, "x"],
  [
    "in XML, keeping indentation",
    "<tool_call>\n<function=edit>\n<parameter=source>\n  a\n</parameter>\n</function>\n</tool_call>",
    "  a",
  ],
  ["in XML, keeping a number as text", "<function=edit><parameter=source>1</parameter></function>", "1"],
  ["with JSON inside XML", '<function=edit>{"source":"x"}</function>', "x"],
])("recovers a call %s", (_, reply, source) => {
  expect(split([...reply])).toEqual({ text: "", reasoning: "", calls: [{ name: "edit", input: { source } }] });
});

it.each([
  "Models write <tool_call> before a call.",
  `Like this: \`<tool_call>${json("x")}</tool_call>\``,
  `\`\`\`python\ntag = '<tool_call>${json("x")}</tool_call>'\n\`\`\``,
  '{"name": "my-package", "version": "1.0.0"}',
  "Strip <think> and </think> first. If a <",
])("leaves %j as text", (reply) => {
  expect(split([...reply])).toEqual({ text: reply, reasoning: "", calls: [] });
});

it.each([
  '<tool_call>{"name":"edit","arguments":{"source":"say "hi""}}</tool_call>',
  '<tool_call>{"name":"edit","arguments":{"source":"de',
  "<function=edit><parameter=source>def f(",
])("marks the broken call %j, and shows none of it", (reply) => {
  expect(split([reply])).toMatchObject({ text: "", calls: [{ name: "edit", problem: expect.any(String) }] });
});

it("runs no call that is only thought of", () => {
  expect(split([`<think><tool_call>${json("x")}</tool_call></think>No`])).toMatchObject({ text: "No", calls: [] });
});

it("sends plain text as it comes", () => {
  expect(new ReplySplitter(TOOLS).push("Hello <b")).toEqual([{ type: "text", text: "Hello <b" }]);
});

const MARKUP = [
  "<tool_call>",
  "</tool_call>",
  "<think>",
  "</think>",
  "<function=edit>",
  "</function>",
  "<parameter=source>",
  "</parameter>",
  "```",
  "```json",
  "`",
  "{",
  "}",
  "[",
  '"',
  "\\",
  "<",
  "\n",
  " ",
  "é😀",
  "word",
  json("x"),
];
const soup = fc.array(fc.constantFrom(...MARKUP), { maxLength: 25 }).map((parts) => parts.join(""));
const places = fc.array(fc.nat(), { maxLength: 40 });

it("gives the same result wherever any text is cut", () => {
  const property = fc.property(soup, places, (reply, at) => {
    expect(split(cut(reply, at))).toEqual(split([reply]));
  });
  fc.assert(property, { seed: 7, numRuns: 5000 });
});

it("recovers every call whole, whatever its source holds", () => {
  const property = fc.property(fc.array(soup, { maxLength: 3 }), places, (sources, at) => {
    const calls = sources.map((source) => `<tool_call>\n${json(source)}\n</tool_call>\n`).join("");
    expect(split(cut(`<think>a < b</think>\nOn it.\n${calls}`, at))).toEqual({
      text: "On it.",
      reasoning: "a < b",
      calls: sources.map((source) => ({ name: "edit", input: { source } })),
    });
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});
