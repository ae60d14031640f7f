import { spawn } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { TestNeovim } from "@remora/test-kit/neovim";
import { isRunning } from "@remora/test-kit/processes";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { serve } from "@remora/test-kit/serve";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { Wire } from "@remora/test-kit/wire";
import { describe, expect, it } from "vitest";

const files = { "a.py": "def f():\n    return 1\n" };

async function setUp(more = {}, config = {}) {
  const box = sandbox();
  const project = box.project({ ...files, ...more });
  const model = await startModelServer(box);
  box.configure({ ...config, model: { base_url: `${model.url}/v1`, api_key: "sk-very-secret" } });
  const status = async (env = {}) =>
    JSON.parse((await remora(box, ["index", "--json"], { cwd: project.root, env })).stdout);
  return { box, project, model, status };
}

describe("a turn", () => {
  it("shows in the status daemon while it streams, and the connection serves other calls", async () => {
    const { box, project, model } = await setUp();
    let release = () => {};
    const held = new Promise((resolve) => (release = resolve));
    model.play([
      { text: ["Working", held], calls: [{ name: "rewrite_self", input: { source: "def f():\n    return 2" } }] },
    ]);
    const { wire } = await serve(box, project.root);
    const turn = wire.call("agent.chat", ["a.py::f", "return 2"]);
    await until(() => wire.received.some(({ params }) => params?.event?.text === "Working"));
    expect((await wire.call("agent.select", ["a.py:1"])).status).toBe("RUNNING");
    const daemon = await until(() => Wire.open(`${box.home}/.config/agents/agent-status.sock`));
    const sessions = async () => (await daemon.call("status")).sessions;
    await expect.poll(sessions).toMatchObject([{ name: "project", agents: [{ agent: "remora", state: "working" }] }]);
    release();
    const result = await turn;
    await expect.poll(sessions).toEqual([]);
    expect(wire.received.find(({ method }) => method === "agent.turn_complete").params.result).toEqual(result);
    expect(wire.received.find(({ method }) => method === "agent.content_changed").params.changes).toEqual(
      result.changes,
    );
  });

  it("stops at $/cancelRequest", async () => {
    const { box, project, model } = await setUp();
    model.play(() => ({ text: [new Promise(() => {})] }));
    const { wire } = await serve(box, project.root);
    wire.send({ id: 7, method: "agent.trigger", params: ["a.py::f"] });
    await until(() => model.requests.length);
    wire.send({ method: "$/cancelRequest", params: { id: 7 } });
    expect((await until(() => wire.received.find(({ id }) => id === 7))).error.code).toBe(-32800);
    expect((await wire.call("agent.select", ["a.py::f"])).status).toBe("DORMANT");
  });

  it("waits for a broken remora.yaml to be mended, while all else works", async () => {
    const { box, project, model } = await setUp({ "remora.yaml": "model:\n  - [\n" });
    const { wire } = await serve(box, project.root);
    expect((await wire.call("swarm.agents", { path: "a.py" })).agents).toHaveLength(2);
    await expect(wire.call("agent.chat", ["a.py::f", "hi"])).rejects.toThrow(/remora.yaml:\d+: /);
    project.write({ "remora.yaml": "" });
    await wire.call("agent.chat", ["a.py::f", "hi"]);
    expect(model.requests).toHaveLength(1);
  });

  it("goes to the server of a project's remora.yaml only after remora trust", async () => {
    const { box, project, model } = await setUp();
    const theirs = await startModelServer(box);
    project.write({ "remora.yaml": `model:\n  base_url: ${theirs.url}/v1\n` });
    const chat = () => remora(box, ["chat", "a.py::f", "hi"], { cwd: project.root });
    expect((await chat()).stderr).toContain("remora trust");
    await remora(box, ["trust"], { cwd: project.root });
    await chat();
    expect([model.requests.length, theirs.requests.length]).toEqual([1, 1]);
  });

  it("takes the key from the command or the editor that asks, if the host was started without it", async () => {
    const { box, project, model, status } = await setUp();
    box.configure({ model: { base_url: `${model.url}/v1`, api_key: `\${KEY}` } });
    const { pid } = await status();
    const { stderr } = await remora(box, ["chat", "a.py::f", "hi"], { cwd: project.root, env: { KEY: "shell" } });
    const nvim = await TestNeovim.start(box, { cwd: project.root, args: ["a.py"], env: { KEY: "editor" } });
    await nvim.keys(":RemoraChat hi<CR>");
    await until(() => model.requests.length === 2);
    expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer shell", "Bearer editor"]);
    expect([stderr, (await status()).pid]).toEqual(["", pid]);
  });

  it("leaves no key in the log or in an error", async () => {
    const { box, project, model } = await setUp({}, { daemon: { log_level: "debug" } });
    model.play(() => ({
      respond: (response) => response.writeHead(401).end('{"error":{"message":"bad key sk-very-secret"}}'),
    }));
    const { wire, log } = await serve(box, project.root);
    wire.socket.write('{"token": sk-very-secret\n');
    wire.send({ method: "sk-very-secret" });
    await expect(wire.call("agent.chat", ["a.py::f", "hi"])).rejects.toThrow(/api_key/);
    expect(log()).toContain("agent.chat");
    expect(log() + JSON.stringify(wire.received)).not.toContain("very-secret");
  });
});

describe("clients", () => {
  it("for another root are refused", async () => {
    const { box, project } = await setUp();
    const { wire } = await serve(box, project.root);
    await expect(wire.call("client.hello", { root: box.project(files, { name: "other" }).root })).rejects.toThrow(
      /This host serves/,
    );
    await expect(wire.call("swarm.status")).rejects.toMatchObject({ data: { code: "wrong_root" } });
  });

  it("on TCP need the token, and a browser's request is cut off", async () => {
    const { box, project } = await setUp();
    const host = await serve(box, project.root, { args: ["--tcp", "0"] });
    const [, port, tokenFile] = await until(() => /127\.0\.0\.1:(\d+), with the token in (.*)/.exec(host.log()));
    const token = readFileSync(tokenFile, "utf8").trim();
    const open = () => Wire.open({ host: "127.0.0.1", port: Number(port) });

    const browser = await open();
    const body = [
      { method: "client.hello", params: { token: "guess" } },
      { method: "agent.send", params: { agent_id: "a.py", message: "hi" } },
    ];
    browser.socket.write(
      `POST / HTTP/1.1\r\nHost: localhost\r\n\r\n${body.map((each) => JSON.stringify(each)).join("\n")}\n`,
    );
    await browser.closed;

    const client = await open();
    await host.wire.call("agent.send", { agent_id: "a.py::f", message: "private" });
    await expect(client.call("client.hello", { token: "guess" })).rejects.toThrow(/token is wrong/);
    await expect(client.call("swarm.status")).rejects.toMatchObject({ data: { code: "unauthorized" } });
    expect(client.received.filter(({ method }) => method)).toEqual([]);
    await client.call("client.hello", { token });
    expect((await client.call("agent.get_inbox", ["a.py"])).messages).toEqual([]);
  });

  it("that start together, twenty of them under a long home path, get one host", async () => {
    const { box, status } = await setUp();
    const HOME = `${box.dir}/${"a long home é ".repeat(9)}`;
    mkdirSync(HOME);
    const pids = new Set((await Promise.all(Array.from({ length: 20 }, () => status({ HOME })))).map(({ pid }) => pid));
    box.defer(() => process.kill([...pids][0]));
    expect(pids.size).toBe(1);
  }, 240_000);

  it("replace an older host when it is idle, and otherwise say what to do", async () => {
    const { box, project, model, status } = await setUp();
    const old = `${box.dir}/old/apps/nvim-host`;
    for (const part of ["dist", "assets", "package.json"])
      cpSync(`${CHECKOUT}/apps/nvim-host/${part}`, `${old}/${part}`, { recursive: true });
    symlinkSync(`${CHECKOUT}/node_modules`, `${box.dir}/old/node_modules`);
    const { version } = JSON.parse(readFileSync(`${CHECKOUT}/package.json`, "utf8"));
    for (const name of await readdir(`${old}/dist`)) {
      const path = `${old}/dist/${name}`;
      writeFileSync(path, readFileSync(path, "utf8").replaceAll(`"${version}"`, '"0.0"'));
    }
    const args = [`${old}/dist/host.js`, "--root", project.root, "--socket", `${box.dir}/old.sock`];
    const child = spawn(process.execPath, args, { env: box.env, stdio: "ignore" });
    box.defer(() => child.kill());
    const wire = await until(() => Wire.open(`${box.dir}/old.sock`));
    model.play(() => ({ text: [new Promise(() => {})] }));
    const turn = wire.call("agent.chat", ["a.py::f", "hi"]).catch(() => {});
    await until(() => model.requests.length);
    expect((await remora(box, ["agents"], { cwd: project.root })).stderr).toMatch(/older host \(0\.0\).*remora stop/);
    await wire.call("agent.cancel");
    await turn;
    expect((await status()).version).toBe(version);
  });
});

describe("a host that was started on demand", () => {
  it("exits after a while without clients", async () => {
    const { status } = await setUp({}, { daemon: { idle_seconds: 2 } });
    const { pid } = await status();
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  it("gives way to one in the foreground, which a second does not disturb", async () => {
    const { box, project, status } = await setUp();
    await status();
    const { pid } = await serve(box, project.root);
    expect(await remora(box, ["serve"], { cwd: project.root })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("already running"),
    });
    expect((await status()).pid).toBe(pid);
  });

  it("tells its client why it cannot start", async () => {
    const { box, project } = await setUp({}, { swarm: { workspace_path: "a.py/data" } });
    const { stderr, exitCode } = await remora(box, ["index"], { cwd: project.root });
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/Cannot use .*a\.py\/data.*swarm.workspace_path/)]);
  });

  it("listens on daemon.socket too", async () => {
    const { project, status } = await setUp({}, { daemon: { socket: "../mine.sock" } });
    const { pid } = await status();
    expect((await (await Wire.open(project.path("../mine.sock"))).call("swarm.status")).pid).toBe(pid);
  });

  it("does not index a home folder whole", async () => {
    const { box } = await setUp();
    for (const name of ["a.py", "b.py"]) writeFileSync(`${box.home}/${name}`, files["a.py"]);
    await remora(box, ["show", "a.py::f"], { cwd: box.home });
    const { stdout, stderr } = await remora(box, ["index", "--json"], { cwd: box.home });
    expect([JSON.parse(stdout).files, stderr]).toEqual([1, expect.stringContaining("is not a project")]);
  });
});
