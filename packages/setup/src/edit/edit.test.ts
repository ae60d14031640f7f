import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { hooksRule } from "./hooks.ts";
import { addToml, readToml, removeToml, removeTomlTable } from "./toml.ts";

const rule = hooksRule({ env: { HOME: "/home/it's me" } }, "settings.json", "codex");
const mine = '{ "hooks": [{ "type": "command", "command": "say done" }] }';
const commands = (text, event) =>
  parse(text, [], { allowTrailingComma: true }).hooks[event].flatMap(({ hooks }) =>
    hooks.map(({ command }) => command),
  );
const own = String.raw`exec '/home/it'\''s me/.local/share/remora/bin/agent-status-hook' codex`;

describe("hooks in JSON", () => {
  it.each([
    ["one line", `{"model":"x","hooks":{"Stop":[${mine}]}}`],
    ["tabs", `{\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t${mine}\n\t\t]\n\t}\n}\n`],
    ["trailing commas", `{\n  "hooks": {\n    "Stop": [\n      ${mine},\n    ],\n  },\n}`],
    [
      "comments",
      `// top\n{\n  "hooks": { /* a */\n    "Stop": [\n      ${mine} // b, c\n      // d\n    ] // e\n  } // f\n}\n// g`,
    ],
    ["a list on one line", `{\n  "hooks": { "Stop": [ ${mine} /* x */ ] }\n}\n`],
    ["mixed line endings", `{\r\n  "hooks": {\n    "Stop": [${mine}]\r\n  }\r\n}\n`],
  ])("adds once, and gives a file with %s back", (_, text) => {
    const installed = rule.install(text);
    expect([commands(installed, "Stop"), commands(installed, "Interrupt")]).toEqual([["say done", own], [own]]);
    expect(rule.install(installed)).toBe(installed);
    expect(rule.uninstall(installed)).toBe(text);
  });

  it("gives any settings back", () => {
    const settings = fc.dictionary(fc.stringMatching(/^[a-g]+$/), fc.jsonValue(), { minKeys: 1 });
    fc.assert(
      fc.property(settings, fc.constantFrom("", 2, 4, "\t"), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        expect(JSON.parse(rule.install(text))).toMatchObject(JSON.parse(text));
        expect(rule.uninstall(rule.install(text))).toBe(text);
      }),
    );
  });

  it("takes an empty file, and one with only comments", () => {
    expect(rule.uninstall(rule.install(""))).toBeUndefined();
    expect(rule.uninstall(rule.install("{\n  // soon\n}\n"))).toBe("{\n  // soon\n}\n");
    expect(commands(rule.install("// soon"), "Stop")).toEqual([own]);
  });

  it("replaces an older command of its own, and keeps the user's beside it", () => {
    const handlers = ["agent-status-hook codex", "tee log | agent-status-hook codex"].map((command) => ({ command }));
    const text = JSON.stringify({ hooks: { Stop: [{ hooks: handlers }] } });
    expect(commands(rule.install(text), "Stop")).toEqual(["tee log | agent-status-hook codex", own]);
  });

  it.each([
    ['{\n"a": 1\n"b": 2}', 3, "comma expected"],
    ["[]", 1, "JSON object"],
    ['{\n"hooks": []}', 2, '"hooks" to be an object'],
    ['{"hooks": {\n"Stop": "x"}}', 2, '"hooks.Stop" to be a list'],
    ['{"hooks": {},\n"hooks": {}}', 2, "twice"],
  ])("names the line of the problem in %j", (text, line, message) => {
    expect(() => rule.install(text)).toThrow(
      expect.objectContaining({ line, message: expect.stringContaining(message) }),
    );
  });
});

describe("TOML", () => {
  it.each([
    "",
    'model = "x"',
    'notify = ["say"] # mine\n',
    "[tui] # mine\nanimations = false\n",
    "[tui]",
    "tui.animations = false\n",
    "[tui.keymap]\na = 1\n",
  ])("adds a key to %j and takes it out again", (text) => {
    const added = addToml(text, "tui", { title: ["a", "b"] });
    expect(readToml(added, ["tui", "title"])).toEqual(["a", "b"]);
    expect(removeToml(added, "tui", ["title"])).toBe(text);
  });

  it("keeps the header when other keys have come to stand under it", () => {
    const text = `${addToml("a = 1\n", "tui", { title: "x" })}theme = "dark"\n`;
    expect(readToml(removeToml(text, "tui", ["title"]), [])).toEqual({ a: 1, tui: { theme: "dark" } });
  });

  it("removes a table with its subtables, and no other", () => {
    const text = `${addToml("a = 1\n", "s.remora", { command: "x" })}\n[s.remora.tools]\nb = 1\n\n# theirs\n[s.remora2]\nc = 1\n`;
    expect(removeTomlTable(text, "s.remora")).toBe("a = 1\n\n# theirs\n[s.remora2]\nc = 1\n");
  });

  it("leaves nothing when two tables go in the order in which they came", () => {
    const text = addToml(addToml("", "tui", { title: "x" }), "s.remora", { command: "x" });
    expect(removeTomlTable(removeToml(text, "tui", ["title"]), "s.remora")).toBe("");
  });

  it("says what to add to an inline table", () => {
    expect(() => addToml("tui = { a = 1 }\n", "tui", { title: "x" })).toThrow('yourself: title = "x"');
  });
});
