import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { attach, type NeovimClient } from "neovim";
import { CHECKOUT, type Sandbox, writeFiles } from "./sandbox.ts";
import { until } from "./until.ts";

export const PLUGIN = join(CHECKOUT, "apps/nvim-host/runtime");

/** One Neovim of each minor version, from those that `npm test` installed and the one on PATH. */
export function installedNeovims(): { version: string; program: string }[] {
  const programs = [...["nvim", "nvim-0.10"].map((folder) => join(CHECKOUT, ".tools", folder, "bin/nvim")), "nvim"];
  const found = programs.flatMap((program) => {
    const version = spawnSync(program, ["--version"], { encoding: "utf8" }).stdout?.match(/^NVIM v(0\.\d\d)/)?.[1];
    return version ? [{ version, program }] : [];
  });
  if (found.length === 0) throw new Error("Neovim 0.10 or later is not installed. `npm test` installs it.");
  return found.filter(({ version }, index) => found.findIndex((other) => other.version === version) === index);
}

export interface NeovimOptions {
  program?: string;
  cwd?: string;
  args?: string[];
  /** Lua that runs as the user's config, with the plugin on 'runtimepath'. With null, the sandbox's own config loads. */
  init?: string | null;
  env?: Record<string, string>;
  width?: number;
  height?: number;
}

/** A child Neovim with a screen, driven by keys, and ended with its sandbox. */
export class TestNeovim {
  readonly #client: NeovimClient;
  readonly #end: () => Promise<void>;
  #cells: string[][] = [];
  #screen = "";

  private constructor(client: NeovimClient, end: () => Promise<void>) {
    this.#client = client;
    this.#end = end;
    client.on("notification", (method: string, batches: [string, ...unknown[][]][]) => {
      for (const [event, ...calls] of method === "redraw" ? batches : []) {
        for (const call of calls) this.#draw(event, call);
      }
    });
  }

  static async start(box: Sandbox, options: NeovimOptions = {}): Promise<TestNeovim> {
    const { program = "nvim", cwd = box.dir, args = [], init = "", width = 100, height = 30 } = options;
    const prelude = `vim.opt.runtimepath:prepend(${JSON.stringify(PLUGIN)})\nvim.opt.shortmess:append("I")`;
    writeFiles(box.dir, { "init.lua": `${prelude}\n${init}` });
    const config = init === null ? [] : ["-u", join(box.dir, "init.lua")];
    const env = { ...box.env, ...options.env };
    const proc = spawn(program, ["--embed", "-n", "-i", "NONE", ...config, ...args], { cwd, env });
    const exited = once(proc, "exit");
    proc.stdin.on("error", () => {});
    const end = async (): Promise<void> => {
      proc.kill("SIGKILL");
      await exited;
    };
    box.defer(end);
    // The client takes over the console for its log.
    const ownConsole = { ...console };
    const editor = new TestNeovim(attach({ proc }), end);
    Object.assign(console, ownConsole);
    await editor.#client.request("nvim_ui_attach", [width, height, { ext_linegrid: true }]);
    await until(() => editor.lua("return vim.v.vim_did_enter == 1"));
    return editor;
  }

  /** Keys as a mapping would name them: `:w<CR>`. */
  async keys(keys: string): Promise<void> {
    await this.#client.request("nvim_input", [keys]);
  }

  /** Runs Lua, whose `...` are the arguments, once the keys sent so far are handled. */
  lua<T = unknown>(code: string, ...args: unknown[]): Promise<T> {
    return this.#client.request("nvim_exec_lua", [code, args]);
  }

  /** What the user sees, without trailing spaces. Reading it causes no redraw. */
  screen(): string {
    return this.#screen;
  }

  /** Waits until the screen shows something. */
  async sees(expected: string | RegExp): Promise<void> {
    const shows = (): boolean =>
      typeof expected === "string" ? this.#screen.includes(expected) : expected.test(this.#screen);
    await until(shows).catch(() => {
      throw new Error(`The screen does not show ${expected}:\n${this.#screen}`);
    });
  }

  /** The text of the current buffer, or of the one with that name. */
  text(name = "%"): Promise<string> {
    return this.lua("return table.concat(vim.fn.getbufline(..., 1, '$'), '\\n') .. '\\n'", name);
  }

  /** Whether Neovim waits for a key, as at "Press ENTER". */
  async isBlocked(): Promise<boolean> {
    return (await this.#client.request("nvim_get_mode", [])).blocking;
  }

  /** Ends it at once, with nothing saved. */
  kill(): Promise<void> {
    return this.#end();
  }

  /** See `:help ui-linegrid`. */
  #draw(event: string, call: unknown[]): void {
    const [, a = 0, b = 0, c = 0, d = 0, rows = 0] = call.map(Number);
    if (event === "grid_resize") {
      this.#cells = Array.from({ length: b }, () => Array(a).fill(" "));
    } else if (event === "grid_clear") {
      for (const row of this.#cells) row.fill(" ");
    } else if (event === "grid_line" && Array.isArray(call[3])) {
      const cells = call[3].flatMap(([text, , repeat = 1]) => Array(repeat).fill(text));
      this.#cells[a]?.splice(b, cells.length, ...cells);
    } else if (event === "grid_scroll") {
      const before = this.#cells.map((row) => row.slice(c, d));
      for (let row = Math.max(a, a - rows); row < Math.min(b, b - rows); row++) {
        this.#cells[row]?.splice(c, d - c, ...(before[row + rows] ?? []));
      }
    } else if (event === "flush") {
      this.#screen = this.#cells.map((row) => row.join("").trimEnd()).join("\n");
    }
  }
}
