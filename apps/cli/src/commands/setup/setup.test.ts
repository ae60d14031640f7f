import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { applyChange, chooseTargets, planSetup } from "@remora/setup";
import { REMORA, remora } from "@remora/test-kit/commands";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { AGENT_STATUS, TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

function start(files = {}) {
  const box = sandbox();
  // Every path that set-up writes must survive these characters.
  const home = join(box.dir, `zoë's "home" #1 $x`);
  Object.assign(box.env, { HOME: home, AGENT_STATUS_SOCKET: join(box.dir, "status.sock") });
  mkdirSync(home);
  writeFiles(home, files);
  const read = (path) => readFileSync(join(home, path), "latin1");
  const contents = () =>
    Object.fromEntries(
      readdirSync(home, { recursive: true })
        .filter((path) => !lstatSync(join(home, path)).isDirectory() && !path.includes("/remora/start/remora/"))
        .map((path) => [path, statSync(join(home, path)).isFile() ? read(path) : "link"]),
    );
  const doctor = async (env) => JSON.parse((await remora(box, ["doctor", "--json"], { env })).stdout).findings;
  const setup = (args, env) => remora(box, ["setup", ...args], { env });
  return {
    box,
    home,
    read,
    contents,
    setup,
    doctor,
    status: new TestStatus(box),
    bin: join(home, ".local/share/remora/bin"),
  };
}

function install(box, names, { platform = "linux", ...installation }) {
  const machine = {
    env: box.env,
    platform,
    installation: { node: process.execPath, binFolder: join(CHECKOUT, "apps/cli/bin"), ...installation },
  };
  for (const target of chooseTargets(machine, names, "install"))
    planSetup(machine, target, "install").changes.forEach(applyChange);
}

it("runs twice and is undone, keeping links, hooks, comments, BOM, CRLF and encodings", async () => {
  const { home, read, contents, setup } = start({
    "dotfiles/claude.json":
      '\uFEFF{\r\n  // mine\r\n  "hooks": {\r\n    "Stop": [{ "hooks": [{ "type": "command", "command": "say é" }] }] // loud\r\n  }\r\n}\r\n',
    ".claude/keep": "",
    ".claude.json": '{\n  "mcpServers": {\n    "other": { "env": { "KEY": "sk-secret" } }\n  }\n}',
    ".codex/config.toml": 'notify = ["say"] # mine\r\n\r\n[tui]\r\nanimations = false\r\n',
    ".gemini/settings.json": '{"theme":"x"}',
    ".pi/agent/keep": "",
    ".config/opencode/keep": "",
    ".config/tmux/tmux.conf": Buffer.from("# caf\xe9\nset -g status-right 'mine'", "latin1"),
  });
  symlinkSync("../dotfiles/claude.json", join(home, ".claude/settings.json"));
  chmodSync(join(home, "dotfiles/claude.json"), 0o640);
  const before = contents();

  expect(await setup(["--dry-run"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("agent-status-hook"),
  });
  expect(await setup([])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Add --yes") });
  expect(contents()).toEqual(before);

  const first = await setup(["--yes"]);
  expect(first).toMatchObject({ exitCode: 0, stderr: "", stdout: expect.stringContaining("trust the new hooks") });
  expect((await setup(["mcp", "service", "--yes"])).exitCode).toBe(0);
  const installed = contents();
  expect(read("dotfiles/claude.json")).toMatch(/^\xef\xbb\xbf.*say .*agent-status-hook/s);
  expect(read("dotfiles/claude.json") + read(".codex/config.toml")).not.toMatch(/[^\r]\n/);
  expect(read(".codex/config.toml")).toMatch(/^notify = \["say"\].*thread-id.*\[mcp_servers.remora\]/s);
  expect(JSON.parse(read(".claude.json")).mcpServers.remora.args).toEqual(["mcp"]);
  expect(Object.keys(installed)).toEqual(
    expect.arrayContaining([".pi/agent/extensions/remora.ts", ".config/opencode/plugins/remora.js"]),
  );
  expect(installed).not.toHaveProperty([".tmux.conf"]);

  expect((await setup(["--yes"])).stdout).toContain("Nothing was changed");
  expect(contents()).toEqual(installed);
  await setup(["codex", "--uninstall", "--yes"]);
  expect(contents()).toHaveProperty([".local/share/remora/bin/agent-status-hook"]);
  expect((await setup(["--uninstall", "--yes"])).exitCode).toBe(0);
  expect(contents()).toEqual(before);
  expect(lstatSync(join(home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(statSync(join(home, "dotfiles/claude.json")).mode & 0o777).toBe(0o640);
});

it("adds feedback for the agents that it finds, beside wiring that works without it, and takes it out alone", async () => {
  const { box, bin, read, contents, setup, doctor } = start({ ".claude/settings.json": "{}\n", ".pi/agent/keep": "" });
  const findings = async () =>
    (await doctor()).filter(({ target, text }) => ["claude", "feedback"].includes(target) && !/--version/.test(text));
  await setup(["claude", "pi", "--yes"]);
  const without = contents();
  expect(await findings()).toMatchObject([{ level: "ok" }, { level: "note", fix: "remora setup feedback" }]);

  expect(await setup(["feedback", "--yes"])).toMatchObject({ exitCode: 0, stderr: "" });
  expect(
    Object.keys(contents())
      .filter((path) => !(path in without))
      .sort(),
  ).toEqual([".local/share/remora/bin/remora-feedback", ".pi/agent/extensions/remora-feedback.ts"]);
  expect(await findings()).toMatchObject([{ level: "ok" }, { level: "ok" }]);
  const { command } = JSON.parse(readFileSync(join(bin, "../../../../.claude/settings.json"), "utf8")).hooks.Stop[1]
    .hooks[0];
  expect(execFileSync("sh", ["-c", command], { env: box.env, input: "{}", encoding: "utf8" })).toBe("");
  expect(read(".claude/settings.json")).toContain("remora-feedback");

  rmSync(join(bin, "remora-feedback"));
  expect(await findings()).toMatchObject([{ level: "ok" }, { level: "problem", fix: "remora setup feedback" }]);
  await setup(["feedback", "--uninstall", "--yes"]);
  expect(contents()).toEqual(without);
});

it("names a file that it cannot change, leaves it alone and does the rest", async () => {
  const files = {
    ".claude/settings.json": '{\n  "model": "x"\n  "oops": 1\n}',
    ".codex/config.toml": "a = 1\nb = \n",
    ".gemini/settings.json": Buffer.from("\uFEFF{}", "utf16le"),
    ".pi/agent/extensions/remora.ts": "// my own\n",
    ".tmux.conf": "# read-only\n",
  };
  const { home, contents, setup } = start(files);
  chmodSync(join(home, ".tmux.conf"), 0o444);
  const before = contents();
  const { exitCode, stderr } = await setup(["--yes", "tmux", "claude", "codex", "gemini", "pi", "opencode"]);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/read-only.*settings.json:3: .*config.toml:2: .*UTF-16.*did not write it/s);
  expect(contents()).toMatchObject(before);
  expect(contents()).toHaveProperty([".config/opencode/plugins/remora.js"]);
  expect(await setup(["emacs"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("There are: tmux") });
});

it("keeps the launchers until a broken file that points at them has been mended", async () => {
  const { home, bin, read, setup } = start();
  await setup(["--yes", "claude"]);
  const settings = read(".claude/settings.json");
  writeFiles(home, { ".claude/settings.json": `${settings}}` });
  expect((await setup(["--yes", "--uninstall"])).exitCode).toBe(1);
  expect(readdirSync(bin)).toContain("agent-status-hook");
  writeFiles(home, { ".claude/settings.json": Buffer.from(settings, "latin1") });
  expect((await setup(["--yes", "--uninstall"])).exitCode).toBe(0);
  expect(readdirSync(bin)).toEqual([]);
});

it("asks about each target on a terminal", async () => {
  const { box, home } = start();
  const tmux = new TestTmux(box);
  tmux.enter("%0", `node ${REMORA} setup claude pi`);
  for (const [question, key] of [
    ["launchers", "y"],
    ["claude", "n"],
    ["pi", "y"],
  ]) {
    await expect.poll(() => tmux.capture()).toContain(`Set up ${question}?`);
    tmux.keys("%0", key);
  }
  await expect.poll(() => tmux.capture()).toContain("Done.");
  expect([existsSync(join(home, ".claude")), existsSync(join(home, ".pi/agent/extensions/remora.ts"))]).toEqual([
    false,
    true,
  ]);
});

it("wires a running tmux beside a theme, with hooks that work, and takes it all out again", async () => {
  const { box, read, setup, doctor } = start({
    ".tmux.conf": "bind A display mine\nbind G display mine\nset -g status-right '#{session_name} clock'\n",
  });
  const tmux = new TestTmux(box, { config: null });
  const client = await tmux.attach();
  const env = { TMUX: tmux.variable, TMUX_PANE: "%0" };
  const settings = () => [tmux.run("show", "-gH"), tmux.run("list-keys")];
  const before = settings();
  const ofTmux = async () => (await doctor(env)).filter(({ target }) => target === "tmux");
  expect(await ofTmux()).toMatchObject([{ level: "problem", fix: "remora setup tmux" }]);

  await setup(["--yes", "tmux", "claude"], env);
  await setup(["--yes", "tmux"], env);
  const { command } = JSON.parse(Buffer.from(read(".claude/settings.json"), "latin1").toString()).hooks.Stop[0]
    .hooks[0];
  execFileSync("/bin/sh", ["-c", command], {
    env: { ...box.env, ...env, PATH: "/nowhere" },
    input: '{"hook_event_name":"PermissionRequest"}',
  });
  await expect.poll(() => client.bar()).toMatch(/ {2}dev ◉ dev clock$/);
  tmux.run("set", "-g", "status-right", "a late theme", ";", "set", "-g", "status-right-length", "12");
  await expect.poll(() => client.bar()).toMatch(/ {2}dev ◉ a late theme$/);
  tmux.run("source-file", join(box.env.HOME, ".tmux.conf").replace(/[\\*?[]/g, "\\$&"));
  await expect.poll(() => client.bar()).toMatch(/ {2}dev ◉ dev clock$/);
  client.keys("C-b", "a");
  await expect.poll(() => client.bar()).toBe("No other agent is waiting.");
  expect(await ofTmux()).toMatchObject([
    { level: "ok", text: expect.stringContaining("live bar") },
    { text: "no key runs agent-status pick" },
  ]);

  const format = tmux.option("status-format[0]");
  tmux.run("set", "-g", "status-format[0]", "a theme of its own");
  expect((await ofTmux())[0]).toMatchObject({ level: "problem", fix: expect.stringContaining("status-format") });
  tmux.run("set", "-g", "status-format[0]", format, ";", "set", "-g", "@agent_status_room", "40");
  await setup(["--yes", "--uninstall"], env);
  expect(settings()).toEqual(before);
});

it("offers another key where prefix a is taken, unless the command has one", async () => {
  const { box, setup } = start({
    ".tmux.conf": "bind a send-prefix\nbind A display mine\nbind -n M-p run 'agent-status pick'\n",
  });
  const tmux = new TestTmux(box, { config: null });
  const client = await tmux.attach();
  const env = { TMUX: tmux.variable };
  const before = tmux.run("list-keys");
  expect((await setup(["--yes", "tmux"], env)).stdout).toContain(
    "prefix a is yours, so prefix g runs agent-status next",
  );
  client.keys("C-b", "g");
  await expect.poll(() => client.bar()).toBe("No agent is waiting.");
  expect(tmux.run("list-keys").match(/\w(?= +run-shell .*@agent_status_command)/g)).toEqual(["g"]);
  await setup(["--yes", "--uninstall"], env);
  expect(tmux.run("list-keys")).toBe(before);
});

it("adds nothing to a status line that already shows the bar", async () => {
  const { box, setup } = start({
    ".tmux.conf": "set -g status-left '#{@agent_status_plain}'\nset -g status-right clock\n",
  });
  await setup(["--yes", "tmux"]);
  const tmux = new TestTmux(box, { config: null });
  expect([tmux.option("status-right"), tmux.option("status-right-length")]).toEqual(["clock", "40"]);
  expect(tmux.run("list-keys", "-T", "prefix", "A")).toContain("pick");
});

it("says what is wired and what is not", async () => {
  const { box, bin, setup, doctor } = start({
    ".claude/settings.json": '{"disableAllHooks": true}',
    ".codex/keep": "",
    ".pi/agent/keep": "",
  });
  const problems = async () =>
    (await doctor()).filter(({ level }) => level === "problem").map(({ target, fix }) => `${target}: ${fix}`);
  expect(await problems()).toEqual(
    expect.arrayContaining(["launchers: remora setup", "claude: remora setup claude", "pi: remora setup pi"]),
  );
  await setup(["--yes"]);
  expect(await problems()).toEqual([
    expect.stringContaining("disableAllHooks"),
    expect.stringContaining("trust the new hooks"),
  ]);
  rmSync(join(bin, "agent-status-hook"));
  expect(await remora(box, ["doctor"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/FIX +launchers +agent-status-hook is missing/),
  });
});

it("keeps the launchers working when their Node and their copy of Remora have gone", () => {
  const { box, bin } = start();
  const old = join(box.dir, "old");
  writeFiles(old, { "agent-status-hook": "#!/bin/sh\n" });
  install(box, ["claude"], { node: join(old, "node"), binFolder: old });
  const run = (name, PATH) =>
    execFileSync(join(bin, name), ["--version"], { env: { ...box.env, PATH }, encoding: "utf8", stdio: "pipe" }).trim();
  const newer = join(box.env.HOME, ".nvm/versions/node/v99/bin");
  mkdirSync(newer, { recursive: true });
  symlinkSync(process.execPath, join(newer, "node"));
  expect(run("node", bin)).toBe(process.version);
  symlinkSync(AGENT_STATUS, join(newer, "agent-status"));
  expect(run("agent-status", bin)).toMatch(/^\d+\.\d+/);
});

it("installs the plugin where Neovim loads it", async () => {
  const { box, setup } = start();
  await setup(["--yes", "nvim"]);
  const args = ["--headless", "+lua io.write(vim.fn.exists(':RemoraChat'))", "+q"];
  expect(execFileSync("nvim", args, { env: box.env, encoding: "utf8", cwd: box.dir })).toBe("2");
});

it("loads the plugin under lazy.nvim, which skips native packages", async () => {
  // A plain home: Neovim finds no script in site/plugin if that path has a quote or a dollar sign.
  const box = sandbox();
  await remora(box, ["setup", "--yes", "nvim"]);
  const args = ["--headless", "+lua io.write(vim.fn.exists(':RemoraChat'))", "+q"];
  // What lazy.nvim leaves behind when it has no spec for Remora.
  writeFiles(box.env.HOME, {
    ".config/nvim/init.lua": `vim.o.packpath = vim.env.VIMRUNTIME
      package.loaded["lazy.core.config"] = { plugins = {}, spec = { disabled = {} } }`,
  });
  expect(execFileSync("nvim", args, { env: box.env, encoding: "utf8", cwd: box.dir })).toBe("2");
});

it("writes a service for each system", () => {
  const { box, home } = start();
  install(box, ["service"], { platform: "linux" });
  install(box, ["service"], { platform: "darwin" });
  const unit = readFileSync(join(home, ".config/systemd/user/default.target.wants/agent-status.service"), "utf8");
  expect(unit).toContain(
    String.raw`ExecStart="${box.dir}/zoë's \"home\" #1 $x/.local/share/remora/bin/agent-status" daemon`,
  );
  const plist = readFileSync(join(home, "Library/LaunchAgents/remora.agent-status.plist"), "utf8");
  expect(plist).toContain(`<string>${home}/.local/share/remora/bin/agent-status</string><string>daemon</string>`);
});
