import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { saveSettings } from "./save.ts";

function save(content, settings = { backend: "claude", claude_model: "haiku" }) {
  const path = join(sandbox().dir, "remora.yaml");
  writeFileSync(path, content);
  saveSettings(path, settings);
  return readFileSync(path);
}

const BEFORE = "# Café\nmodel:\n    backend: openai    # for now\n\n# Mine\nswarm: {poll: true}\n";
const AFTER = BEFORE.replace("openai    # for now\n", "claude    # for now\n    claude_model: haiku\n");

it.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["a BOM and CRLF", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("changes only its own keys in a file with %s", (_, encode) => {
  expect(save(encode(BEFORE))).toEqual(encode(AFTER));
});

it.each([
  "",
  "# Mine",
  "model: # Mine\n",
  "model: { api_key: a } # Mine",
  "model:\n  backend:\n# Mine\n",
  '{"swarm": {}} # Mine',
  "model: null # Mine",
])("sets the keys in %j", (content) => {
  const text = save(content).toString();
  expect([parse(text).model, text.includes("# Mine")]).toMatchObject([
    { backend: "claude", claude_model: "haiku" },
    content !== "",
  ]);
});

it.each(["model: [", "model: claude", "- a"])("refuses to edit %j", (content) => {
  expect(() => save(content)).toThrow("cannot be edited");
});

it("keeps a link, and makes a file that holds a key private", () => {
  const { dir } = sandbox();
  writeFileSync(join(dir, "real"), "", { mode: 0o644 });
  symlinkSync("real", join(dir, "link"));
  saveSettings(join(dir, "link"), { api_key: "secret" });
  expect([lstatSync(join(dir, "link")).isSymbolicLink(), statSync(join(dir, "real")).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
});
