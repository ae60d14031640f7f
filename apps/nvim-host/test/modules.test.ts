import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN } from "@remora/test-kit/neovim";
import { expect, it } from "vitest";

/** A module requires only from its own folder and those before it. "" is the top: the ways in, and their wiring. */
const FOLDERS = ["editor", "host", "buffer", "view", "actions", ""];
/** The one name made at run time: `require("remora").chat` and its like, which are all at the top. */
const COMPUTED = { "init.lua": ['require("remora." .. name)'] };

const folderOf = (file) => (file.includes("/") ? file.split("/")[0] : "");

/** What is wrong with the requires of these sources, which are keyed by their path under lua/remora. */
function problemsIn(sources) {
  const problems = [];
  const graph = new Map();
  for (const [file, source] of Object.entries(sources)) {
    graph.set(file, []);
    if (!FOLDERS.includes(folderOf(file))) problems.push(`${file} is in no known folder`);
    // A key's right-hand side is a string, and requires nothing until the user presses the key.
    const code = source.replace(/^\s*--.*|"<Cmd>.*"/gm, "");
    for (const [call] of code.matchAll(/\brequire\s*[("'][^)\n]*\)?/g)) {
      const path = /^require\("remora([\w.]*)"\)$/.exec(call)?.[1].replaceAll(".", "/");
      const target = [`${path}.lua`, `${path}/init.lua`].map((name) => name.slice(1)).find((name) => name in sources);
      if (target) graph.get(file).push(target);
      else if (!COMPUTED[file]?.includes(call)) problems.push(`${file}: ${call} names no module of the plugin`);
      if (target && FOLDERS.indexOf(folderOf(target)) > FOLDERS.indexOf(folderOf(file)))
        problems.push(`${file} requires ${target}, which is above it`);
    }
  }
  const visited = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) problems.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" > ")}`);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of graph.get(file)) visit(target, [...trail, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return problems;
}

it("has no cycle of requires, and none from a lower folder to a higher", () => {
  const root = join(PLUGIN, "lua/remora");
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".lua"));
  expect(files).toEqual(
    expect.arrayContaining(["init.lua", "health.lua", "sidepanel.lua", "chat.lua", "navigation.lua"]),
  );
  expect(problemsIn(Object.fromEntries(files.map((file) => [file, readFileSync(join(root, file), "utf8")])))).toEqual(
    [],
  );
});

it.each([
  [
    { "view/a.lua": 'require("remora.view.b")', "view/b.lua": 'function f() require("remora.view.a") end' },
    "cycle: view/a.lua > view/b.lua > view/a.lua",
  ],
  [
    { "host/a.lua": 'require("remora.buffer")', "buffer/init.lua": "" },
    "host/a.lua requires buffer/init.lua, which is above it",
  ],
  [{ "a.lua": 'require("remora." .. name)' }, 'a.lua: require("remora." .. name) names no module of the plugin'],
])("refuses %j", (sources, problem) => {
  expect(problemsIn(sources)).toEqual([problem]);
});
