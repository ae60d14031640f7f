import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { PLUGIN } from "@remora/test-kit/neovim";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

function start() {
  const box = sandbox();
  const doctor = async (env = {}, cwd = undefined) => {
    const { findings } = JSON.parse((await remora(box, ["doctor", "--json"], { env, cwd })).stdout);
    return (name) =>
      findings.flatMap(({ target, level, text }) => (target === name ? `${level}: ${text}` : [])).join("\n");
  };
  return { box, doctor };
}

it("tries the model, and the plugin in the user's own config", async () => {
  const { box, doctor } = start();
  const init = (lua) => writeFiles(box.home, { ".config/nvim/init.lua": lua });
  const other = sandbox();
  const model = await startModelServer(other);

  init(`vim.opt.runtimepath:append(${JSON.stringify(PLUGIN)}) require("remora").setup({ edits = "ask" })`);
  let said = await doctor();
  expect(said("model")).toMatch(/^note: none is chosen/);
  expect(said("database")).toMatch(/^ok: SQLite 3/);
  expect(said("nvim")).toMatch(/^problem: edits must be .*\nok: your Neovim loads the plugin/);

  await remora(box, ["setup", "nvim", "--yes"]);
  init("vim.go.loadplugins = false");
  box.configure({ model: { base_url: `${model.url}/v1`, default_model: "scripted" } });
  said = await doctor();
  expect(said("model")).toMatch(/^ok: scripted at .* answers$/);
  expect(said("nvim")).toBe("problem: your Neovim starts without the plugin");

  init("vim.cmd('qall')");
  await other.dispose();
  said = await doctor();
  expect(said("model")).toMatch(/^problem: .*127\.0\.0\.1/);
  expect(said("nvim")).toMatch(/^problem: your config quit/);
});

it("finds a damaged database of the project, and a model that answers nothing", async () => {
  const { box, doctor } = start();
  const model = await startModelServer(box, () => ({ text: "" }));
  box.configure({ model: { base_url: `${model.url}/v1`, default_model: "scripted" } });
  const { root } = box.project({ "a.py": "def f():\n    pass\n" });
  const run = (...args) => remora(box, args, { cwd: root });
  await run("note", "a.py::f", "Keep this");
  let said = await doctor({}, root);
  expect(said("database")).toMatch(/^ok: [^\n]*$/);
  expect(said("model")).toMatch(/^problem: /);

  await run("stop");
  const data = join(box.home, ".local/share/remora/swarm");
  const notes = join(data, readdirSync(data)[0], "notes.db");
  writeFileSync(notes, readFileSync(notes).fill(7, 0, 100));
  said = await doctor({}, root);
  expect(said("database")).toContain(`problem: ${notes} is damaged`);

  await run("index");
  said = await doctor({}, root);
  expect(said("database")).toMatch(/^ok: .*\nnote: .*notes\.db\.damaged-\d+ was damaged, and has been set aside$/);
});

it("says how to get a missing SQLite binary, in doctor and in a command that needs the host", async () => {
  const { box, doctor } = start();
  writeFiles(box.dir, {
    "no-binary.cjs": `const Module = require("node:module"), resolve = Module._resolveFilename;
      Module._resolveFilename = (name, ...rest) => resolve.call(Module, name.replace(/sqlite3\\.node$/, "gone"), ...rest);`,
  });
  await remora(box, ["setup", "feedback", "--yes"]);
  const env = { NODE_OPTIONS: `--require ${join(box.dir, "no-binary.cjs")}` };
  const advice = /has no binary.* Run `npm run install` in \/.*\/better-sqlite3$/m;
  expect((await doctor(env))("database")).toMatch(advice);
  const { root } = box.project({ "a.py": "" });
  expect(await remora(box, ["index"], { cwd: root, env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(advice),
  });
});

it("writes only the hook events that this Claude Code knows, offers MCP, and tries feedback", async () => {
  const { box, doctor } = start();
  const install = (version) => {
    writeFiles(box.home, { ".claude/keep": "", ".local/bin/claude": `#!/bin/sh\necho '${version} (Claude Code)'\n` });
    chmodSync(join(box.home, ".local/bin/claude"), 0o755);
  };
  const read = (path) => JSON.parse(readFileSync(join(box.home, path), "utf8"));
  const events = () => Object.keys(read(".claude/settings.json").hooks);

  install("2.1.340");
  await remora(box, ["setup", "--yes"]);
  expect(events()).toContain("Interrupt");
  expect(read(".claude.json").mcpServers.remora.args).toEqual(["mcp"]);

  install("2.1.339");
  let said = await doctor();
  expect(said("claude")).toMatch(/^problem: version 2.1.339 has no hook event Interrupt,/);
  expect(said("feedback")).toBe("ok: its hook told of the caller that a trial edit broke");

  install("2.1.99");
  await remora(box, ["setup", "--yes"]);
  expect(events().filter((event) => /Interrupt|Batch|StopFailure/.test(event))).toEqual(["StopFailure"]);
  said = await doctor();
  expect(said("claude")).toBe("ok: Claude Code's hooks, for version 2.1.99");
  expect(said("feedback")).toContain("problem: Claude Code 2.1.99 lacks the hook event");
});
