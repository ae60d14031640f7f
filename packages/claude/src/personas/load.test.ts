import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { loadPersona, personaNames } from "./load.ts";

const TEXT = "---\ndescription: Café\nmodel: haiku\ntools: ignored\n---\nWrite docs.\n\n---\nBriefly.\n";

it("lets a later folder replace an earlier persona, and a broken file harm no other", () => {
  const { dir } = sandbox();
  writeFiles(dir, { "a/tester.md": "Mine", "a/docs.md": "Old", "b/docs.md": "New", "b/bad.md": "", "b/x.txt": "x" });
  const folders = ["a", "b", "none"].map((name) => join(dir, name));
  expect(personaNames(folders)).toEqual(["implementer", "tester", "reviewer", "docs", "bad"]);
  expect(["tester", "docs"].map((name) => loadPersona(name, folders).prompt)).toEqual(["Mine", "New"]);
  expect(() => loadPersona("../x", folders)).toThrow("There are: implementer, tester, reviewer, docs");
});

it.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["a BOM and CRLF", Buffer.from(`\ufeff${TEXT.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["Latin-1", Buffer.from(TEXT, "latin1")],
])("reads a file saved with %s", (_, bytes) => {
  const { dir } = sandbox();
  writeFiles(dir, { "docs.md": bytes });
  expect(loadPersona("docs", [dir])).toMatchObject({
    description: "Café",
    model: "haiku",
    prompt: "Write docs.\n\n---\nBriefly.",
  });
});

it.each([
  ["---\n---\n", "holds no prompt"],
  ["---\nmodel: [\n---\nx", "line 2"],
  ["---\nmodel: [a]\n---\nx", "as text"],
  ["x".repeat(100_001), "over the limit"],
])("names the file and what is wrong with it (%#)", (text, problem) => {
  const { dir } = sandbox();
  writeFiles(dir, { "docs.md": text });
  expect(() => loadPersona("docs", [dir])).toThrow(new RegExp(`docs.md is not a persona.*${problem}`));
});
