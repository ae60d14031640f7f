import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { startModelServer } from "@remora/test-kit/model-server";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";
import {
  copyOfCheckout,
  installer,
  MINUTES,
  nodeOfVersion,
  readmeOptions,
  removableNode,
  strictInstaller,
} from "./installing.ts";

const [OLDEST, LTS] = [20, 24];
const { version } = JSON.parse(readFileSync(`${CHECKOUT}/package.json`, "utf8"));

const CHAT = `
vim.cmd.edit("planner/dates.py")
vim.api.nvim_win_set_cursor(0, { 7, 4 })
assert(vim.wait(60000, function() return vim.b.remora_agent == "format_date" end), "no agent was selected")
vim.cmd("RemoraChat add timezone support")
assert(vim.wait(60000, function() return vim.bo.modified end), "no edit came")
vim.cmd.write()
`;

const SOURCES = {
  "a.go": "package a\n\nfunc inGo() {}\n",
  "a.rs": "fn in_rust() {}\n",
  "a.lua": "local function in_lua() end\n",
  "A.java": "class A { void inJava() {} }\n",
  "a.c": "void in_c(void) {}\n",
  "a.rb": "def in_ruby\nend\n",
  "A.vue": "<script setup>\nfunction inVue() {}\n</script>\n",
  "a.jsx": "export const InJsx = () => <p />;\n",
  "a.tsx": "export const InTsx = () => <p />;\n",
};

/** Uses an installed Remora as a person would, with only that installation and one Node on PATH. */
function user(box, prefix, node) {
  const env = { ...box.env, PATH: [`${prefix}/bin`, dirname(node), box.env.PATH].join(":") };
  const run = async (command, args, options = {}) =>
    (await execa(command, args, { cwd: box.dir, env, extendEnv: false, input: "", ...options })).stdout;

  async function hookReachesBar(session_id) {
    const [{ command }] = JSON.parse(readFileSync(`${box.home}/.claude/settings.json`, "utf8")).hooks
      .UserPromptSubmit[0].hooks;
    const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id, cwd: box.dir });
    await run("sh", ["-c", command], { input, env: { ...env, CLAUDE_PID: String(process.pid) } });
    await expect.poll(() => run("agent-status", ["--plain"])).toContain("●");
    await run("agent-status", ["stop"]);
  }

  async function mainJob(name) {
    // Enough files for the worker threads.
    const filler = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`more/m${n}.py`, "x = 1\n"]));
    const project = box.project({ ...SOURCES, ...filler }, { name });
    cpSync(`${CHECKOUT}/examples/demo`, project.root, { recursive: true });
    const source =
      "def format_date(moment: datetime, zone=None) -> str:\n    return moment.astimezone(zone).isoformat()";
    const model = await startModelServer(box, [{ calls: [{ name: "rewrite_self", input: { source } }] }]);
    box.configure({ model: { base_url: `${model.url}/v1` } });
    const listed = await run("remora", ["agents"], { cwd: project.root });
    for (const each of [
      "inGo",
      "in_rust",
      "in_lua",
      "A.inJava",
      "in_c",
      "in_ruby",
      "inVue",
      "InJsx",
      "InTsx",
      "formatDate",
      "format_date",
    ])
      expect(listed).toContain(`::${each}`);
    // V8 complains of a flag that this Node lacks.
    expect(await run("sh", ["-c", "cat ~/.local/state/remora/*.log"])).not.toContain("unrecognized flag");
    writeFiles(box.dir, { "chat.lua": CHAT });
    await run("nvim", ["--headless", "-c", `luafile ${box.dir}/chat.lua`, "-c", "qa!"], { cwd: project.root });
    expect(project.read("planner/dates.py")).toContain("astimezone(zone)");
    await run("remora", ["stop"], { cwd: project.root });
    await run("agent-status", ["stop"]);
  }

  async function setUp() {
    writeFiles(box.home, { ".claude/settings.json": "{}", ".pi/agent/settings.json": "{}" });
    expect([await run("remora", ["--version"]), await run("agent-status", ["--version"])]).toEqual([version, version]);
    for (const target of ["claude", "pi", "nvim"]) await run("remora", ["setup", target, "--yes"]);
    expect(await run("ls", [`${box.home}/.pi/agent/extensions`])).toContain(".ts");
  }

  return { hookReachesBar, mainJob, setUp };
}

it(
  `works from npm pack on Node ${OLDEST}, and its wiring survives an upgrade under Node ${LTS} and npm 12`,
  async () => {
    const box = sandbox();
    const [oldest, lts] = [nodeOfVersion(OLDEST), nodeOfVersion(LTS)];
    const checkout = await copyOfCheckout(box);
    await installer(oldest)(checkout, "npm", "pack", "--pack-destination", box.dir);
    rmSync(checkout, { recursive: true });
    const options = readmeOptions('"./$(npm pack --silent)"');
    const install = (run, prefix) =>
      run(box.dir, "npm", "install", ...options, "--prefix", prefix, `./remora-${version}.tgz`);

    // As under nvm, where each Node has its own global packages.
    const [firstNode, secondNode] = [removableNode(box, oldest, "first"), removableNode(box, lts, "second")];
    await install(installer(oldest), `${box.dir}/first/global`);
    const first = user(box, `${box.dir}/first/global`, firstNode);
    await first.setUp();
    await first.hookReachesBar("one");
    await first.mainJob("one");

    await install(await strictInstaller(box, lts), `${box.dir}/second/global`);
    const second = user(box, `${box.dir}/second/global`, secondNode);
    await second.hookReachesBar("after nvm use");
    await second.mainJob("after nvm use");
    rmSync(`${box.dir}/first`, { recursive: true });
    await second.hookReachesBar("after nvm uninstall");
    await second.setUp();
    await second.mainJob("two");
  },
  30 * MINUTES,
);

it.each([OLDEST, LTS])(
  "works from a git URL on Node %i",
  async (major) => {
    const box = sandbox();
    const node = nodeOfVersion(major);
    const checkout = await copyOfCheckout(box);
    const run = major === LTS ? await strictInstaller(box, node) : installer(node);
    const options = [...readmeOptions("git+URL"), "--prefix", `${box.dir}/global`];
    await run(box.dir, "npm", "install", ...options, `git+file://${checkout}`);
    rmSync(checkout, { recursive: true });
    const person = user(box, `${box.dir}/global`, node);
    await person.setUp();
    await person.hookReachesBar("one");
    await person.mainJob("one");
  },
  30 * MINUTES,
);
