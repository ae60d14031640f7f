import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { killProcessesOf } from "./processes.ts";
import { until } from "./until.ts";

/** The top of this repository. */
export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url)).replace(/\/$/, "");

export type Files = Record<string, string | Buffer>;

/** A temporary folder with a HOME of its own, and an environment that holds nothing of the real user's. */
export class Sandbox {
  // Not under TMPDIR, which on macOS is too long for sockets.
  readonly dir = realpathSync(mkdtempSync("/tmp/rm-"));
  readonly home = join(this.dir, "home");
  readonly env: Record<string, string> = {
    HOME: this.home,
    TMPDIR: join(this.dir, "tmp"),
    TMUX_TMPDIR: join(this.dir, "tmp"),
    XDG_RUNTIME_DIR: join(this.dir, "run"),
    PATH: [...toolFolders(), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    SHELL: "/bin/sh",
    TERM: "xterm-256color",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  readonly #cleanups: (() => unknown)[] = [];

  constructor() {
    for (const name of ["home", "tmp", "run"]) mkdirSync(join(this.dir, name), { mode: 0o700 });
    const gitconfig = "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";
    writeFiles(this.home, { ".gitconfig": gitconfig });
  }

  /** A git repository with these files in its first commit. */
  project(files: Files, { name = "project", git = true } = {}): TestProject {
    const project = new TestProject(join(this.dir, name), this.env);
    project.write(files);
    if (!git) return project;
    project.git("init", "-q");
    project.commit("Start");
    return project;
  }

  /** Writes the user's remora.yaml. */
  configure(config: object): void {
    writeFiles(this.home, { ".config/remora/remora.yaml": JSON.stringify(config) });
  }

  /** Runs at `dispose`, last added first. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** Also ends what its programs started on demand. A server that is still loading has no socket to be stopped by. */
  async dispose(): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    await until(() => {
      if (killProcessesOf(this.dir) > 0) return false;
      rmSync(this.dir, { recursive: true, force: true });
      return true;
    });
  }
}

export class TestProject {
  readonly root: string;
  readonly #env: Record<string, string>;

  constructor(root: string, env: Record<string, string>) {
    this.root = root;
    this.#env = env;
    mkdirSync(root, { recursive: true });
  }

  path(relative: string): string {
    return join(this.root, relative);
  }

  read(relative: string): string {
    return readFileSync(this.path(relative), "utf8");
  }

  write(files: Files): void {
    writeFiles(this.root, files);
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.root, env: this.#env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message: string): void {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
  }
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Where `npm test` installed programs, then where it found them. */
function toolFolders(): string[] {
  const searched = process.env.PATH?.split(":") ?? [];
  const programs = { tmux: process.env.TMUX_FOLDER ?? "tmux", nvim: "nvim", jj: "jj", git: "git" };
  const folders = Object.entries(programs).flatMap(
    ([name, own]) =>
      [join(CHECKOUT, ".tools", own, "bin"), ...searched].find((dir) => existsSync(join(dir, name))) ?? [],
  );
  return [...new Set(folders)];
}
