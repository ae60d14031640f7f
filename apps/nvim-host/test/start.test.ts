import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const START = join(CHECKOUT, "scripts/start.js");

function demo() {
  const box = sandbox();
  const project = box.project({}, { name: "my demo" });
  cpSync(join(CHECKOUT, "examples/demo"), project.root, { recursive: true });
  project.commit("Add the example");
  return { box, project };
}

it("indexes the folder and prints a summary when there is no terminal", () => {
  const { box } = demo();
  const start = (...args: string[]) =>
    spawnSync(process.execPath, [START, ...args], { env: { ...box.env, INIT_CWD: box.dir }, encoding: "utf8" });
  expect(start("my demo")).toMatchObject({ status: 0, stdout: expect.stringMatching(/\d+ agents/) });
  expect(start("missing")).toMatchObject({ status: 1, stderr: `${box.dir}/missing does not exist.\n` });
  expect(start("--wrong")).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage") });
});

it("offers a model, then opens Neovim with the panel on top of the user's config, which it leaves alone", async () => {
  const { box, project } = demo();
  const config = 'vim.o.statusline = "my own config"\nvim.o.laststatus = 3\n';
  writeFiles(box.home, { ".config/nvim/init.lua": config });
  const tmux = new TestTmux(box, { cwd: project.root, width: 100, height: 24 });
  tmux.enter("%0", `node ${START} planner/dates.py; echo "status $?"`);
  await expect.poll(() => tmux.capture()).toContain("No model is set");
  tmux.enter("%0", "n");
  await expect.poll(() => tmux.capture()).toMatch(/│file · DORMANT.*my own config/s);
  tmux.enter("%0", ":q");
  await expect.poll(() => tmux.capture()).toContain("status 0");
  expect(readFileSync(join(box.home, ".config/nvim/init.lua"), "utf8")).toBe(config);
  expect(existsSync(join(box.home, ".local/share/nvim/site"))).toBe(false);
});

it("prints the install command when Neovim is too old and there is no conda client", async () => {
  const box = sandbox();
  const bin = join(box.dir, "bin");
  cpSync(join(CHECKOUT, "scripts"), join(box.dir, "scripts"), { recursive: true });
  writeFiles(box.dir, { "package.json": '{"type": "module"}' });
  mkdirSync(bin);
  // Any program that is not Neovim 0.10 will do for an old one, and any at all for the package manager.
  for (const name of ["nvim", "pacman"]) symlinkSync(process.execPath, join(bin, name));
  const tmux = new TestTmux(box);
  tmux.enter("%0", `PATH=${bin} ${process.execPath} scripts/start.js; echo "status $?"`);
  await expect.poll(() => tmux.capture()).toMatch(/needs Neovim 0.10 or later.*sudo pacman -S neovim.*status 1/s);
});
