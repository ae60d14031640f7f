import { cpSync, readFileSync, rmSync } from "node:fs";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { startModelServer } from "@remora/test-kit/model-server";
import { isRunning } from "@remora/test-kit/processes";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";
import { copyOfCheckout, copyOfCommit, installer, MINUTES, nodeOfVersion } from "./installing.ts";

const RELEASES = [["0.1.0", "1451102"]];
const { version } = JSON.parse(readFileSync(`${CHECKOUT}/package.json`, "utf8"));
const AGENT = "planner/dates.py::format_date";
const ZONED = "def format_date(moment: datetime, zone) -> str:\n    return moment.astimezone(zone).isoformat()";

it.each(RELEASES)(
  "opens all that %s stored, over its wiring and with its host, daemon and Neovim still running",
  async (released, commit) => {
    const box = sandbox();
    const npm = installer(nodeOfVersion(20));
    const install = async (checkout) => {
      const { stdout } = await npm(checkout, "npm", "pack", "--silent", "--pack-destination", box.dir);
      rmSync(checkout, { recursive: true });
      await npm(
        box.dir,
        "npm",
        "install",
        "-g",
        "--allow-scripts=better-sqlite3",
        "--prefix",
        `${box.dir}/global`,
        `./${stdout.split("\n").at(-1)}`,
      );
    };
    const model = await startModelServer(box, [{ calls: [{ name: "rewrite_self", input: { source: ZONED } }] }]);
    const project = box.project({});
    cpSync(`${CHECKOUT}/examples/demo`, project.root, { recursive: true });
    project.commit("Demo");
    const claude = await startAnthropicServer(box, [write("NEWS.md", "Zones\n"), { text: "<axiom>COMPLETE</axiom>" }]);
    const env = { ...claudeEnv(box, claude), PATH: `${box.dir}/global/bin:${box.env.PATH}` };
    const run = async (command, args, options = {}) =>
      (await execa(command, args, { cwd: project.root, env, extendEnv: false, input: "", ...options })).stdout;
    const remora = (...args) => run("remora", args);
    const json = async (...args) => JSON.parse(await remora(...args, "--json"));
    box.configure({ model: { base_url: `${model.url}/v1` } });
    writeFiles(box.home, { ".claude/settings.json": "{}", ".tmux.conf": "" });

    await install(await copyOfCommit(box, commit));
    expect(await remora("--version")).toBe(released);
    await remora("setup", "--yes", "tmux", "claude", "nvim");
    const tmux = new TestTmux(box, { config: null, cwd: project.root, env });
    const { hooks } = JSON.parse(readFileSync(`${box.home}/.claude/settings.json`, "utf8"));
    const barAfter = async (event, mark) => {
      const input = JSON.stringify({ hook_event_name: event, session_id: "one", cwd: project.root });
      const inPane = { ...env, TMUX: tmux.variable, TMUX_PANE: "%0", CLAUDE_PID: String(process.pid) };
      await run("sh", ["-c", hooks[event][0].hooks[0].command], { input, env: inPane });
      await expect.poll(() => tmux.run("show", "-gqv", "@agent_status_plain")).toContain(mark);
    };
    await remora("note", AGENT, "Reminders parse this format");
    await remora("chat", AGENT, "add timezone support");
    const task = await json("run", "Write the news", "--check", "test -f NEWS.md");
    await barAfter("UserPromptSubmit", "●");
    const screenShows = (text) => expect.poll(() => tmux.run("capture-pane", "-p", "-t", "%0")).toContain(text);
    tmux.keys("%0", "nvim +7 planner/dates.py -c RemoraToggle", "Enter");
    await screenShows("Reminders parse this format");
    const [before, pending] = [await json("show", AGENT), await json("proposals")];
    const { pid: oldHost } = await json("index");

    await install(await copyOfCheckout(box));
    expect([await remora("--version"), isRunning(oldHost)]).toEqual([version, true]);
    expect(await json("show", AGENT)).toMatchObject(before);
    await expect.poll(() => isRunning(oldHost)).toBe(false);
    expect(await json("proposals")).toMatchObject(pending);
    await barAfter("Stop", "◉");

    // The Neovim that was open has the released Lua in memory, and must be restarted. It can still save.
    tmux.keys("%0", "Escape", ":$s/$/  # typed during the upgrade/ | wqa", "Enter");
    await expect.poll(() => tmux.format("#{pane_current_command}", "%0")).not.toBe("nvim");

    await remora("tasks", "merge", task.id);
    expect(project.read("NEWS.md")).toBe("Zones\n");
    await remora("accept");
    expect(project.read("planner/dates.py")).toMatch(/astimezone\(zone\).*typed during the upgrade/s);
    expect(await remora("inbox")).toContain("reminder");

    tmux.keys("%0", "clear; nvim +7 planner/dates.py -c RemoraToggle", "Enter");
    await screenShows("Reminders parse this format");
    await remora("setup", "--yes", "tmux", "claude", "nvim", "feedback");
    await barAfter("UserPromptSubmit", "●");
  },
  40 * MINUTES,
);
