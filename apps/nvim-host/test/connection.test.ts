import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { REMORA } from "@remora/test-kit/commands";
import { isRunning } from "@remora/test-kit/processes";
import { writeFiles } from "@remora/test-kit/sandbox";
import { callOnce, hostSockets } from "@remora/test-kit/servers";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

onEachNeovim(({ edit, stage }) => {
  it("reconnects after the host is killed, with one notice, and sends unsaved text again", async () => {
    const { nvim, host, model } = await edit({ model: [{ text: ["Working", gate().opened] }] });
    await nvim.keys("Go<CR><C-u>def fresh():<CR>return 12345<Esc>:RemoraChat explain<CR>");
    await nvim.sees("Working");
    const { pid } = await host("swarm.status");
    process.kill(pid, "SIGKILL");
    await nvim.sees("! The host went away before it answered");
    await until(async () => (await host("swarm.status")).pid !== pid);
    await nvim.sees(/def fresh\(\): +│/);
    await nvim.keys(":RemoraChat explain<CR>");
    await nvim.sees("Done.");
    expect(model.requests.at(-1).prompt).toContain("return 12345");
    expect((await nvim.messages()).match(/Reconnecting/g)).toHaveLength(1);
  });

  it("keeps notes and chats when the project is cloned again and its data is deleted under the editor", async () => {
    const { nvim, host, box, project } = await edit({ model: [{ text: "It formats a day." }] });
    const notes = async () => (await host("note.list")).notes.map(({ selector, text }) => `${selector} ${text}`);
    const deleteData = () => rmSync(`${box.home}/.local/share/remora/swarm`, { recursive: true });
    project.git("clone", ".", `${project.root}.new`);
    rmSync(project.root, { recursive: true });
    renameSync(`${project.root}.new`, project.root);
    await nvim.keys(":RemoraNotes<CR>");
    await nvim.sees("Notes of format_date");
    await nvim.keys("iIn UTC<Esc>:w<CR>");
    await expect.poll(notes).toEqual(["dates.py::format_date In UTC"]);

    deleteData();
    await nvim.keys("A, always<Esc>:wq<CR>");
    await until(() => existsSync(`${box.home}/.local/share/remora/swarm`));
    await expect.poll(notes).toEqual(["dates.py::format_date In UTC, always"]);

    deleteData();
    await nvim.keys(":RemoraChat explain<CR>");
    await nvim.sees("It formats a day.");
    expect((await host("agent.select", { agent_id: "dates.py::format_date" })).chat_history).toHaveLength(2);
  });

  it("follows a project whose folder is moved under the editor, with its unsaved text", async () => {
    const { nvim, project } = await edit({ model: [rewrite(WITH_ZONE)] });
    await nvim.keys("ggO# mine<Esc>5G");
    await nvim.selects("format_date");
    renameSync(project.root, `${project.root}.moved`);
    await nvim.keys(":RemoraStatus<CR>");
    await expect.poll(nvim.messages).toContain("The host went away");
    await nvim.keys(":RemoraChat add a zone<CR>");
    await nvim.holds(`# mine\n${DATES_WITH_ZONE}`);

    rmSync(`${project.root}.moved`, { recursive: true });
    const askAgain = () => nvim.keys(":RemoraStatus<CR>").then(nvim.messages);
    await expect.poll(askAgain).toContain(".moved was moved or deleted");
  });

  it("follows a file that is new, and then renamed", async () => {
    const { nvim, host } = await edit();
    await nvim.keys(":e new/one.py<CR>idef fresh():<CR>return 1<Esc>");
    await nvim.selects("fresh");
    await nvim.keys(":RemoraChat hello<CR>");
    await nvim.sees("Done.");
    await nvim.keys(":w ++p<CR>");
    await expect
      .poll(() => host("agent.select", { agent_id: "new/one.py::fresh" }))
      .toMatchObject({
        chat_history: [{ content: "hello" }, { content: "Done." }],
      });
    await nvim.keys(":saveas two.py<CR>:RemoraToggle<CR>");
    await nvim.sees("│two.py:1-2");
  });

  it("serves two projects in one editor, one of them outside git", async () => {
    const { nvim, box } = await edit();
    const files = { "package.json": "{}", "src/é 1.ts": "export function other() {}\n" };
    const second = box.project(files, { name: "sec ond", git: false });
    await nvim.lua("vim.cmd.split(vim.fn.fnameescape(...))", second.path("src/é 1.ts"));
    await nvim.selects("other");
    await nvim.keys(":RemoraToggle<CR>");
    await nvim.sees("│src/é 1.ts:1-1");
    await nvim.keys("<C-w>j");
    await nvim.sees("│dates.py:4-5");
    expect(hostSockets(box)).toHaveLength(2);
  });

  it("starts no host for stray files or special buffers", async () => {
    const { launch, box, project } = await stage();
    writeFiles(box.home, { "stray.py": DATES, "Downloads/a.py": DATES, "env/site-packages/b/setup.py": DATES });
    writeFiles(box.env.TMPDIR, { "scratch.py": DATES });
    project.write({ "node_modules/pkg/index.js": "function f() {}\n" });
    const nvim = await launch({ cwd: box.home, args: [] });
    const refusal = async (command: string) => {
      await nvim.lua("vim.cmd('messages clear') vim.cmd(...) vim.cmd('RemoraTrigger')", command);
      return until(nvim.messages);
    };
    expect(await refusal("edit stray.py")).toContain("no project's folder");
    expect(await refusal("edit Downloads/a.py")).toContain("no project's folder");
    expect(await refusal(`cd ${box.env.TMPDIR} | edit scratch.py`)).toContain("no project's folder");
    expect(await refusal("edit ~/env/site-packages/b/setup.py")).toContain("site-packages alone");
    expect(await refusal(`edit ${project.path("node_modules/pkg/index.js")}`)).toContain("node_modules alone");
    expect(await refusal(`edit ${project.path(".git/COMMIT_EDITMSG")}`)).toContain(".git alone");
    expect(await refusal(`cd ${project.root} | new +setlocal\\ buftype=nofile scratch.py`)).toContain("not a file");
    expect(await refusal("edit oil:///some/folder")).toContain("not a file");
    project.git("init", "-q", box.home);
    expect(await refusal("edit ~/stray.py")).toContain("does not index all of");
    expect(await nvim.lua("return vim.tbl_count(require('remora.host.bridge').projects)")).toBe(0);
    expect(hostSockets(box)).toEqual([]);
  });

  it("waits for :RemoraConnect when auto_connect is off, and starts the host with the user's own command", async () => {
    const { launch, box } = await stage();
    const socket = join(box.dir, "own.sock");
    box.defer(async () => {
      const { pid } = await callOnce(socket, "host.stop");
      await until(() => !isRunning(pid));
    });
    const cmd = [process.execPath, REMORA, "serve", "--socket", socket].map((word) => JSON.stringify(word));
    const nvim = await launch({ setup: `{ auto_connect = false, socket = "${socket}", cmd = { ${cmd} } }` });
    expect(await nvim.lua("return vim.tbl_count(require('remora.host.bridge').projects)")).toBe(0);
    await nvim.keys(":RemoraConnect<CR>");
    await nvim.selects("format_date");
    expect(existsSync(socket)).toBe(true);
  });

  it("connects by TCP with the token, and says so when the token is wrong", async () => {
    const { launch, box, project } = await stage();
    const env = { ...box.env, REMORA_TOKEN: "a-token-for-this-test" };
    const server = spawn(process.execPath, [REMORA, "serve", "--tcp", "0"], { cwd: project.root, env });
    box.defer(() => server.kill() && once(server, "exit"));
    let printed = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (printed += chunk));
    const [address] = await until(() => printed.match(/127\.0\.0\.1:\d+/));

    const refused = await launch({ setup: `{ socket = "${address}", token = "wrong" }` });
    await refused.sees(/Remora: .*token/);
    const nvim = await launch({ setup: `{ socket = "${address}" }`, env });
    await nvim.selects("format_date");
    expect(await refused.agent()).toBe(null);
  });

  it("says once why no host starts, and goes on editing", async () => {
    const { launch } = await stage();
    const nvim = await launch({ setup: `{ cmd = { "sh", "-c", "exit 3" } }` });
    await nvim.sees("exited with status 3");
    await nvim.keys(":e agenda.py<CR>ix<Esc>");
    await nvim.sees("xfrom dates");
    expect((await nvim.messages()).match(/status 3/g)).toHaveLength(1);
  });

  it("tells the user about a remora.yaml that is ignored, with no prompt", async () => {
    const { nvim } = await edit({ files: { "dates.py": DATES, "remora.yaml": "model: [unclosed\n" }, width: 60 });
    await expect.poll(nvim.messages).toContain("remora.yaml");
    expect(await nvim.isBlocked()).toBe(false);
  });
});
