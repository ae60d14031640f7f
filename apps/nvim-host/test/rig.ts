import { type ModelReply, type Script, startModelServer } from "@remora/test-kit/model-server";
import { installedNeovims, type NeovimOptions, TestNeovim } from "@remora/test-kit/neovim";
import type { Files } from "@remora/test-kit/sandbox";
import { callOnce, hostSockets } from "@remora/test-kit/servers";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect } from "vitest";

export const DATES = `import time


def format_date(moment):
    return moment.strftime("%d %b")


def format_time(moment):
    return moment.strftime("%H:%M")
`;

export const AGENDA = `from dates import format_date


class Agenda:
    def title(self, day):
        return format_date(day)

    def size(self):
        return 0


def reminder(day):
    return "On " + format_date(day)
`;

export const WITH_ZONE = `def format_date(moment, zone=None):
    moment = moment.astimezone(zone)
    return moment.strftime("%d %b")`;

export const DATES_WITH_ZONE = DATES.replace(/def format_date.*\n.*/, WITH_ZONE);

export const rewrite = (source: string): ModelReply => ({ calls: [{ name: "rewrite_self", input: { source } }] });

/** Asks for bracketed paste, as the terminal agents do, and records every byte that it gets. */
export const RECORDER = `printf '\\033[?2004h'; stty raw -echo; exec cat > "$1"`;

/** A promise that holds the model's reply until the test opens it. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

interface Scene extends NeovimOptions {
  files?: Files;
  /** The argument of setup(), in Lua. With null, setup() is not called. */
  setup?: string | null;
  /** With null, nothing listens at the model's address. */
  model?: Script | ModelReply[] | null;
}

/** A project, a scripted model and a way to open editors on them. */
async function stage(program: string, { files, model: script = [], ...defaults }: Scene = {}) {
  const box = sandbox();
  const project = box.project(files ?? { "dates.py": DATES, "agenda.py": AGENDA });
  const model = await startModelServer(box, script ?? []);
  const url = script ? model.url : await closedPort();
  box.configure({ model: { base_url: `${url}/v1`, default_model: "scripted" } });

  async function launch(options: Scene = {}) {
    const { setup = "{}", init = "", ...rest } = { ...defaults, ...options };
    const lua = init === null ? null : `${init}\n${setup === null ? "" : `require("remora").setup(${setup})`}`;
    const nvim = await TestNeovim.start(box, {
      program,
      cwd: project.root,
      args: ["+4", "dates.py"],
      init: lua,
      ...rest,
    });
    const agent = () => nvim.lua("return vim.b.remora_agent");
    return Object.assign(nvim, {
      agent,
      selects: (name: string) => expect.poll(agent).toBe(name),
      holds: (text: string, name?: string) => expect.poll(() => nvim.text(name)).toBe(text),
      panel: () => nvim.text("remora://panel"),
      chat: () => nvim.text("remora://chat"),
      draft: () => nvim.text("remora://message"),
      messages: () => nvim.lua<string>("return vim.fn.execute('messages')"),
      cursor: () => nvim.lua("return vim.api.nvim_win_get_cursor(0)"),
    });
  }

  /** Calls the project's host as another client. */
  const host = (method: string, params = {}) => callOnce(hostSockets(box)[0], method, params);

  /** An editor whose buffer has its agents, in a project that is indexed. */
  async function open(options: Scene = {}) {
    const nvim = await launch(options);
    await until(nvim.agent).catch(() => nvim.sees("an agent"));
    await until(async () => (await host("swarm.status")).indexing === false);
    return nvim;
  }

  return { box, project, model, launch, open, host };
}

async function closedPort() {
  const box = sandbox();
  const { url } = await startModelServer(box);
  await box.dispose();
  return url;
}

/** Declares the same tests for each Neovim. */
export function onEachNeovim(
  declare: (tools: {
    program: string;
    stage: (scene?: Scene) => ReturnType<typeof stage>;
    edit: (scene?: Scene) => ReturnType<typeof edit>;
  }) => void,
) {
  describe.each(installedNeovims())("Neovim $version", ({ program }) =>
    declare({ program, stage: (scene) => stage(program, scene), edit: (scene) => edit(program, scene) }),
  );
}

/** A stage with one editor open, by default in `format_date`. */
async function edit(program: string, scene?: Scene) {
  const staged = await stage(program, scene);
  return { ...staged, nvim: await staged.open() };
}

/** The part of the screen to the right of the window separator. */
export function rightOf(screen: string): string {
  const rows = screen.split("\n").filter((row) => row.includes("│"));
  return rows
    .map((row) => row.slice(row.indexOf("│") + 1))
    .filter((row) => row !== "~")
    .join("\n")
    .trimEnd();
}
