import { expect, it } from "vitest";
import { whyCannotStart } from "./diagnose.ts";

const variables = [{ name: "DATABASE_URL", file: ".env" }];
const why = (command: string, exitCode: number, output: string, paths: string[] = [], uninstalledManifest = "") =>
  whyCannotStart({ command, exitCode, output }, { paths, variables, uninstalledManifest });

it.each([
  ["npm test", 127, "sh: 1: vitest: not found", ["node_modules/"], /lacks node_modules.*tasks.setup/],
  ["npm test", 127, "sh: vitest: command not found", [], /vitest was not found.*tasks.setup/],
  ["node t.js", 1, "Error: Cannot find package '@a/b' imported from t.js", ["web/node_modules/"], /web\/node_modules/],
  [".venv/bin/pytest", 127, "/bin/sh: 1: .venv/bin/pytest: not found", [".venv/"], /lacks .venv/],
  ["python -m pytest", 1, "/usr/bin/python: No module named pytest", [], /pytest was not found/],
  ["test -f .env", 1, "", [".env"], /lacks .env.*tasks.copy/],
  ["make", 2, "Error: ENOENT: no such file or directory, open '/w/.env.local'", [".env.local"], /lacks .env.local/],
  ["make", 1, "KeyError: 'DATABASE_URL'", [".env"], /lacks .env, which sets DATABASE_URL/],
  ["sh check.sh", 2, "sh: 0: cannot open check.sh: No such file", ["check.sh"], /lacks check.sh/],
  ["if", 2, "/bin/sh: 1: Syntax error: end of file unexpected", [], /cannot parse/],
])("knows that `%s` cannot start: %i %s", (command, exitCode, output, paths, advice) => {
  expect(why(command, exitCode, output, paths)).toMatch(advice);
});

it("knows a dependency that nobody has installed", () => {
  expect(why("node t.js", 1, "Cannot find module 'zod'", [], '{"dependencies":{"zod":"4"}}')).toMatch(/node_modules/);
});

it.each([
  ["./build.sh", 127, "/bin/sh: 1: ./build.sh: not found"],
  ["node t.js", 1, "Error: Cannot find module './sum.js'"],
  ["python t.py", 1, "ModuleNotFoundError: No module named 'to_be_written'"],
  ["npm run build", 1, "Cannot find dist/index.js\nprocess.env is fine\n  at node_modules/x.js"],
  ["npm test", 1, "expected 404 not found, got 200"],
])("lets the task mend `%s`: %i %s", (command, exitCode, output) => {
  expect(why(command, exitCode, output, ["node_modules/", ".env", "dist/", "build/"])).toBeUndefined();
});
