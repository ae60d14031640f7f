import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export interface TmuxOptions {
  /** Tells several servers of one sandbox apart. */
  name?: string;
  /** The first session. Its pane is `%0`. */
  session?: string;
  cwd?: string;
  /** A tmux.conf. With null, tmux looks in the sandbox's HOME. */
  config?: string | null;
  width?: number;
  height?: number;
  env?: Record<string, string>;
}

/** A private tmux server, ended with its sandbox. Its panes run `sh` in the sandbox's environment. */
export class TestTmux {
  readonly socket: string;
  /** What `$TMUX` is in its panes. */
  readonly variable: string;
  readonly #box: Sandbox;
  readonly #env: Record<string, string>;
  readonly #size: { width: number; height: number };
  #clients = 0;

  constructor(box: Sandbox, options: TmuxOptions = {}) {
    const { name = "tmux", session = "dev", cwd = box.dir, config = "/dev/null", width = 160, height = 40 } = options;
    this.socket = join(box.dir, `${name}.sock`);
    this.#box = box;
    this.#env = { ...box.env, ...options.env };
    this.#size = { width, height };
    const size = ["-x", `${width}`, "-y", `${height}`];
    this.run(...(config ? ["-f", config] : []), "new-session", "-d", "-s", session, "-c", cwd, ...size, "exec sh");
    // A login shell would replace the sandbox's PATH.
    this.run("set", "-g", "default-command", "exec sh", ";", "set", "-s", "escape-time", "0");
    this.variable = `${this.socket},${this.run("display", "-p", "#{pid}")},0`;
    box.defer(() => this.kill());
  }

  /** Runs a tmux command, and returns its output without the last newline. */
  run(...args: string[]): string {
    const options = { env: this.#env, encoding: "utf8", stdio: "pipe" } as const;
    return execFileSync("tmux", ["-u", "-S", this.socket, ...args], options).replace(/\n$/, "");
  }

  /** Returns the id of its pane. */
  newSession(name: string, cwd = this.#box.dir): string {
    const size = ["-x", `${this.#size.width}`, "-y", `${this.#size.height}`];
    return this.run("new-session", "-dP", "-F", "#{pane_id}", "-s", name.replaceAll("#", "##"), "-c", cwd, ...size);
  }

  /** Adds a window in the background, to the session of `beside`. Returns the id of its pane. */
  newWindow(beside = "%0", cwd = this.#box.dir): string {
    return this.run(
      "new-window",
      "-dP",
      "-F",
      "#{pane_id}",
      "-t",
      `${this.format("#{session_id}", beside)}:`,
      "-c",
      cwd,
    );
  }

  /** Keys by tmux's names, such as `Enter` or `C-c`. */
  keys(pane: string, ...keys: string[]): void {
    this.run("send-keys", "-t", pane, ...keys);
  }

  /** Types text as it is, with no Enter. */
  type(pane: string, text: string): void {
    this.run("send-keys", "-t", pane, "-l", "--", text.replace(/;$/, "\\;"));
  }

  /** Types a line and presses Enter. */
  enter(pane: string, line: string): void {
    this.type(pane, line);
    this.keys(pane, "Enter");
  }

  capture(pane = "%0", ...flags: string[]): string {
    return this.run("capture-pane", "-p", "-t", pane, ...flags);
  }

  format(format: string, pane = "%0"): string {
    return this.run("display", "-p", "-t", pane, format);
  }

  /** A global option, or "" if it is not set. */
  option(name: string): string {
    return this.run("show", "-gqv", name);
  }

  /** Attaches a real client, which runs in the pane of a second server, where its whole screen can be read. */
  async attach(target = "%0"): Promise<TestClient> {
    const terminal = new TestTmux(this.#box, {
      name: `${this.variable.split(",")[1]}-${this.#clients++}`,
      ...this.#size,
    });
    terminal.run("set", "-g", "status", "off", ";", "set", "-g", "remain-on-exit", "on");
    // tmux 3.2 takes no notice of a detached session's size.
    terminal.run("resize-window", "-t", "%0", "-x", `${this.#size.width}`, "-y", `${this.#size.height}`);
    const attach = ["env", "-u", "TMUX", "tmux", "-u", "-S", this.socket, "attach", "-t", target];
    terminal.run("respawn-pane", "-k", "-t", "%0", ...attach);
    const name = terminal.format("#{pane_tty}");
    await until(() => this.run("list-clients", "-F", "#{client_name}").split("\n").includes(name));
    const screen = (...flags: string[]): string => terminal.capture("%0", ...flags);
    return {
      name,
      terminal,
      screen,
      bar: (...flags) =>
        (
          screen(...flags)
            .split("\n")
            .at(-1) ?? ""
        ).trim(),
      keys: (...keys) => terminal.keys("%0", ...keys),
    };
  }

  /** Shows the pushed bar, and nothing else, in the status line. */
  showOnlyBar(format = "#{@agent_status}"): void {
    this.run("set", "-g", "status-format[0]", format);
  }

  kill(): void {
    try {
      this.run("kill-server");
    } catch {
      // It has ended already.
    }
  }
}

export interface TestClient {
  name: string;
  /** The server that stands for the user's terminal. */
  terminal: TestTmux;
  /** Everything that the user sees, popups too. `-e` keeps the colours. */
  screen(...flags: string[]): string;
  /** The status line as it is drawn. */
  bar(...flags: string[]): string;
  /** Keys as the user presses them, so that bindings apply. */
  keys(...keys: string[]): void;
}
