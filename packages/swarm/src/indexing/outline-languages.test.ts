import { chmodSync, cpSync } from "node:fs";
import { configSchema } from "@remora/protocol";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";
import { checkRevisions } from "../check.ts";

/** A real grammar with its makers' own query, under an extension that Remora does not know. */
const PACKAGE = `${CHECKOUT}/packages/swarm/node_modules/@tree-sitter-grammars/tree-sitter-lua`;
const MOON = { extensions: ["moon"], grammar: `${PACKAGE}/tree-sitter-lua.wasm`, query: `${PACKAGE}/queries/tags.scm` };
const UP = 'up() {\n  docker compose up --detach "$@" && echo started all of the services\n}\n';
const selectors = async (it) => (await it.call("swarm.agents")).agents.map((each) => `${each.file_path} ${each.name}`);

it("indexes a script by its shebang, follows a rename, edits it, and leaves its callers unchecked", async () => {
  const it = await rig({ "bin/dev": `#!/usr/bin/env bash\n${UP}`, LICENSE: "Free\n", "ci.sh": "up\n" });
  chmodSync(it.project.path("bin/dev"), 0o755);
  await it.call("swarm.sync");
  expect(await selectors(it)).toEqual(["bin/dev dev", "bin/dev up", "ci.sh ci.sh"]);
  await it.call("note.add", { agent_id: "bin/dev::up", text: "Needs Docker" });
  await it.save({ "bin/dev": `#!/usr/bin/env bash\n${UP.replace("up()", "start()")}` });
  expect((await it.select("bin/dev::start")).notes).toHaveLength(1);

  const unchecked = [{ path: "bin/dev", reason: "Remora does not read references in its language" }];
  const report = await checkRevisions({ root: it.project.root, env: it.box.env });
  expect(report).toMatchObject({ changes: [{ name: "start", change: "renamed" }], broken: [], unchecked });
  expect((await it.call("ripple.plan", { agent_id: "bin/dev::start", look_further: true })).unchecked).toContainEqual({
    path: "ci.sh",
    reason: "it mentions up, but Remora does not read references in its language",
  });

  it.model.play([rewrite("start() {\n  true\n}")]);
  await it.accept(await it.chat("bin/dev::start"));
  expect(it.project.read("bin/dev")).toBe("#!/usr/bin/env bash\nstart() {\n  true\n}\n");
});

it("picks up the new languages' files in an index of format 1, and sends no mail", async () => {
  const it = await rig({});
  const fixture = `${CHECKOUT}/packages/swarm/test/fixtures/format-1`;
  await it.swarm.close();
  cpSync(`${fixture}/project`, it.project.root, { recursive: true });
  cpSync(`${fixture}/index.db`, it.storage.indexPath);
  cpSync(`${fixture}/notes.db`, it.storage.notesPath);
  it.project.write({ "a.rb": "def price(item)\nend\n", "b.sh": UP });
  await it.open({ config: configSchema.parse({ swarm: { auto_reconcile: false } }) });
  expect(await selectors(it)).toEqual(expect.arrayContaining(["a.rb price", "b.sh up"]));
  expect(Object.keys(await it.badges()).sort()).toEqual(["lib.py::price", "lib.py::tax", "shop.py::checkout"]);
  expect(it.heard.filter(([method]) => method === "swarm.agent_spawned")).toEqual([]);
});

it("outlines the user's own language, and names the cause of a bad one while the rest go on", async () => {
  const it = await rig({
    "a.moon": "function go(a)\n  return a\nend\n",
    "bad.scm": "(no_such_node) @name",
    "a.py": "",
  });
  await it.call("note.add", { agent_id: "a.moon", text: "From before it had a language" });
  const bad = {
    text: { ...MOON, extensions: ["x"], grammar: it.project.path("bad.scm") },
    gone: { ...MOON, extensions: ["y", "py"], grammar: it.project.path("gone.wasm") },
    query: { ...MOON, extensions: ["z"], query: it.project.path("bad.scm") },
  };
  it.project.write({ "b.x": "1", "b.y": "1", "b.z": "1" });
  await it.open({ config: configSchema.parse({ swarm: { languages: { moon: MOON, ...bad } } }) });
  expect(await selectors(it)).toEqual(["a.moon a.moon", "a.moon go", "a.py a.py"]);
  expect((await it.select("a.moon")).notes).toHaveLength(1);
  await expect(it.select("b.x")).rejects.toThrow(/languages.text cannot be loaded from .*bad.scm: .*magic/);
  await expect(it.select("b.y")).rejects.toThrow(/languages.gone cannot be loaded: ENOENT.*gone.wasm/);
  await expect(it.select("b.z")).rejects.toThrow(/languages.query cannot be loaded from .*bad.scm: .*no_such_node/);
  expect(it.notices).toEqual([expect.stringContaining("does not apply to .py files")]);

  it.project.write({ "a.moon": "function go(a, b)\n  return a\nend\n" });
  const { changes } = await checkRevisions({ root: it.project.root, env: it.box.env, ownLanguages: { moon: MOON } });
  expect(changes).toMatchObject([{ name: "go", new_signature: "function go(a, b)" }]);
});
