import { rmSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, isProgram, onPath, output, run } from "./run.js";

export const TOOLS = join(CHECKOUT, ".tools");

/**
 * @typedef {object} Program
 * @property {string} title
 * @property {string} command
 * @property {string} folder its place in .tools
 * @property {string[]} conda what to install from conda-forge
 * @property {{flag: string, pattern: RegExp}} [version] which versions on PATH will do
 * @property {Record<string, string>} [installers] a system's package manager, and its command for this program
 * @property {string} page where to get it otherwise
 */

/** @type {Program} */
export const NEOVIM = {
  title: "Neovim 0.10 or later",
  command: "nvim",
  folder: "nvim",
  conda: ["nvim=0.12"],
  version: { flag: "--version", pattern: /^NVIM v(0\.\d\d|[1-9])/ },
  // Not apt: the Neovim of Debian 12 and Ubuntu 24.04 is too old.
  installers: {
    brew: "brew install neovim",
    pacman: "sudo pacman -S neovim",
    dnf: "sudo dnf install neovim",
    apk: "sudo apk add neovim",
    snap: "sudo snap install nvim --classic",
    ...(process.platform === "linux" && { tar: neovimFromRelease() }),
  },
  page: "https://neovim.io/doc/install/",
};

/** The tests run on the oldest and the newest Neovim that the plugin supports. */
export const TESTED_NEOVIMS = [
  { ...NEOVIM, title: "Neovim 0.12", version: { flag: "--version", pattern: /^NVIM v0\.12/ } },
  {
    ...NEOVIM,
    title: "Neovim 0.10",
    folder: "nvim-0.10",
    conda: ["nvim=0.10"],
    version: { flag: "--version", pattern: /^NVIM v0\.10/ },
  },
];

/** @type {Program} */
export const TMUX = {
  title: "tmux 3.2 or later",
  command: "tmux",
  folder: "tmux",
  conda: ["tmux"],
  version: { flag: "-V", pattern: /^tmux (next-)?(3\.([2-9]|\d\d)|[4-9])/ },
  installers: {
    brew: "brew install tmux",
    "apt-get": "sudo apt-get install tmux",
    pacman: "sudo pacman -S tmux",
    dnf: "sudo dnf install tmux",
  },
  page: "https://github.com/tmux/tmux/wiki/Installing",
};

/** What talks to tmux is tested again on the oldest one that it supports. */
export const OLDEST_TMUX = {
  ...TMUX,
  title: "tmux 3.2",
  folder: "tmux-3.2",
  conda: ["tmux=3.2a"],
  version: { flag: "-V", pattern: /^tmux 3\.2(?!\d)/ },
};

/** @type {Program} */
export const JUJUTSU = {
  title: "Jujutsu",
  command: "jj",
  folder: "jj",
  conda: ["jujutsu"],
  installers: { brew: "brew install jj", pacman: "sudo pacman -S jujutsu", cargo: "cargo install --locked jj-cli" },
  page: "https://github.com/jj-vcs/jj",
};

/** @type {Program} */
export const REFTABLE_GIT = {
  title: "git 2.45 or later",
  command: "git",
  folder: "git-reftable",
  conda: ["git>=2.45"],
  version: { flag: "--version", pattern: /^git version (2\.(4[5-9]|[5-9]\d)|[3-9])/ },
  installers: { brew: "brew install git" },
  page: "https://git-scm.com/downloads",
};

/**
 * @param {"stylua" | "selene" | "lua-language-server"} command
 * @returns {Program}
 */
export function luaTool(command) {
  return {
    title: command,
    command,
    folder: "lua",
    conda: ["stylua=2.5", "selene=0.29", "lua-language-server=3.17"],
    installers: { brew: `brew install ${command}`, pacman: `sudo pacman -S ${command}` },
    page: `https://anaconda.org/conda-forge/${command}`,
  };
}

/**
 * The program's path: on PATH, else in .tools, where it is installed if there is a conda client.
 * @param {Program} program
 */
export function findOrInstall(program) {
  const { command, version } = program;
  const found = onPath(command);
  if (found && (!version || version.pattern.test(output(found, [version.flag]) ?? ""))) return found;
  const own = join(TOOLS, program.folder, "bin", command);
  return isProgram(own) || (install(program) && isProgram(own)) ? own : undefined;
}

/** @param {Program} program */
export function installHint({ title, installers = {}, page }) {
  const command = Object.entries(installers).find(([manager]) => onPath(manager))?.[1];
  return `Remora needs ${title}. ${command ? `Install it with:\n\n  ${command}\n\nor see` : "See"} ${page}`;
}

/** @param {Program} program */
function install({ title, folder, conda }) {
  const client = ["micromamba", "mamba", "conda"].map(onPath).find(Boolean);
  if (!client) return false;
  const prefix = join(TOOLS, folder);
  console.error(`Installing ${title} from conda-forge into ${prefix}`);
  // An interrupted install leaves a folder that the clients refuse.
  rmSync(prefix, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  return run(client, [...args, ...conda], { stdio: ["ignore", 2, 2] }) === 0;
}

function neovimFromRelease() {
  const archive = `nvim-linux-${process.arch === "arm64" ? "arm64" : "x86_64"}.tar.gz`;
  const url = `https://github.com/neovim/neovim/releases/latest/download/${archive}`;
  const folder = `'${join(TOOLS, "nvim").replaceAll("'", "'\\''")}'`;
  return `mkdir -p ${folder} && curl -fL ${url} | tar -xz --strip-components=1 -C ${folder}`;
}
