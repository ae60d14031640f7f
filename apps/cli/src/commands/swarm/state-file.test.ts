import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { nextVersions, versionsOf } from "@remora/protocol/internal";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { refuseLoss, writeStates } from "./state-file.ts";

const note = { text: "in cents", author: "user", updated_at: 1 };
const state = (more) => ({
  format: 1,
  selector: "a.py::f",
  notes: [],
  chat_history: [],
  inbox: [],
  connections: [],
  ...more,
});
const full = JSON.stringify(state({ notes: [note] }));
const later = (text) => nextVersions(versionsOf("a.py::f", note), text);

function check(held, states) {
  const file = `${sandbox().dir}/file`;
  writeFileSync(file, held);
  return () => refuseLoss(file, states);
}

it.each([
  ["source code", "def f():\n    pass\n", [state({ notes: [note] })], /something other than an export/],
  ["other JSON lines", '{"a": 1}\n', [], /something other than an export/],
  ["notes, with nothing", full, [], /1 note that this project lacks/],
  ["notes, with others", full, [state({ notes: [{ ...note, text: "other" }] })], /1 note that this project lacks/],
  [
    "a chat, with nothing",
    JSON.stringify(state({ chat_history: [{ role: "user", content: "hi", created_at: 1 }] })),
    [],
    /nothing to export/,
  ],
])("refuses to replace %s", (_, held, states, message) => expect(check(held, states)).toThrow(message));

it.each([
  ["an empty file", "", []],
  ["a note by its edit", full, [state({ notes: [{ ...note, text: "in euros", versions: later("in euros") }] })]],
  ["a note by its deletion", full, [state({ deleted_notes: [{ versions: later(null) }] })]],
])("replaces %s", (_, held, states) => expect(check(held, states)).not.toThrow());

it("writes through a symlink, even to a file that is not there yet, and keeps it private", () => {
  const { dir } = sandbox();
  symlinkSync("target", `${dir}/link`);
  for (const text of ["one", "two"]) {
    writeStates(`${dir}/link`, text);
    expect([readFileSync(`${dir}/target`, "utf8"), lstatSync(`${dir}/link`).isSymbolicLink()]).toEqual([text, true]);
  }
  expect(statSync(`${dir}/target`).mode & 0o777).toBe(0o600);
});
