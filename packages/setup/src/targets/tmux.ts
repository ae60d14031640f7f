import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { homeFolder } from "@remora/config/internal";
import { errorCode } from "@remora/protocol";
import { findTmux, serverOf, Tmux } from "@remora/tmux/internal";
import { appendLines, removeLines } from "../edit/block.ts";
import { lineAt, SyntaxProblem } from "../edit/text-file.ts";
import { folderOf, launcher, type Machine, type Target } from "../target.ts";
import { checkLiveBar } from "./tmux-check.ts";

const [BEGIN, END] = ["# >>> remora setup >>>", "# <<< remora setup <<<"];
const SEGMENT = "#{?@agent_status,#{@agent_status} ,}";
const THEME_HOOK = "after-set-option[7342]";
/** `spare` stands in for a `key` that the user has bound. tmux binds none of them by itself. */
const KEYS = [
  { command: "next", key: "a", spare: "g" },
  { command: "pick", key: "A", spare: "G" },
];

export const tmux: Target = {
  name: "tmux",
  summary: "the bar, and keys to jump to an agent",
  isFound: ({ env }) => findTmux(env) !== undefined,
  rules(machine) {
    const paths = configPaths(machine);
    // tmux reads each of these that exists, in order, and the block must come after the theme.
    const chosen = paths.findLast(existsSync) ?? paths[0];
    const uninstall = (text: string): string | undefined => text && (withBlock(text, undefined) || undefined);
    return paths.map((path) => ({
      path,
      install: (text) => (path === chosen ? withBlock(text ?? "", block(machine)) : text && withBlock(text, undefined)),
      uninstall,
    }));
  },
  async activate(machine, action) {
    const server = new Tmux(serverOf(machine.env.TMUX), machine.env);
    try {
      await (action === "install" ? load(server, block(machine)) : unload(server));
      return ["the running tmux server has the change", ...(await sparesInUse(server))].join("; ");
    } catch (error) {
      if (["no_server", "no_tmux"].includes(errorCode(error) ?? "")) return undefined;
      throw error;
    }
  },
  advice: () => [
    "In tmux, prefix a jumps to the next waiting agent and prefix A picks one. If you use a or A, it is g or G.",
  ],
  check: checkLiveBar,
};

function configPaths(machine: Machine): string[] {
  const home = homeFolder(machine.env);
  const folders = [folderOf(machine, "XDG_CONFIG_HOME", ".config"), join(home, ".config")];
  return [...new Set([join(home, ".tmux.conf"), ...folders.map((folder) => join(folder, "tmux/tmux.conf"))])];
}

function block(machine: Machine): string {
  const isMissing = "#{==:#{m:*agent?status*,#{status-left}#{status-right}#{status-format}},0}";
  return `${BEGIN}
set -g @agent_status_command "${launcher(machine, "agent-status").replace(/["\\$]/g, "\\$&")}"
# Unless your status line has #{@agent_status}, it goes before status-right, and again if a theme replaces that.
if -F '${isMissing}' {
  set-hook -g ${THEME_HOOK} {
    if -F '${isMissing}' { set -gF status-right '#{@agent_status_segment}#{status-right}' }
    if -F '#{e|<:#{status-right-length},200}' { set -gF @agent_status_room '#{status-right-length}' ; set -g status-right-length 200 }
  }
  set -g @agent_status_segment '${SEGMENT}' # Setting it runs that hook.
}
# Keys that you have bound stay yours. Another key stands in, unless you have given the command one.
${KEYS.map(binding).join("\n")}
${END}`;
}

function binding({ command, key, spare }: (typeof KEYS)[number]): string {
  const isFree = (name: string): string =>
    `keys=$(tmux list-keys) && ! echo "$keys" | grep -q -e " -T prefix  *${name} "`;
  const bind = (name: string): string =>
    `bind -N 'agent-status ${command}' ${name} run-shell -b '#{q:@agent_status_command} ${command} --client #{q:client_name}'`;
  return `if '${isFree(key)}' {
  ${bind(key)}
} {
  if '${isFree(spare)} -e "agent.status[^ ]* ${command}"' {
    ${bind(spare)}
  }
}`;
}

async function sparesInUse(server: Tmux): Promise<string[]> {
  const keys = await server.run([["list-keys"]]);
  return KEYS.filter(({ command, spare }) =>
    new RegExp(` -T prefix +${spare} .*@agent_status_command\\S* ${command}`).test(keys),
  ).map(({ command, key, spare }) => `prefix ${key} is yours, so prefix ${spare} runs agent-status ${command}`);
}

/** Puts the block at the end, replaces it where it stands, or with undefined takes it out. */
function withBlock(text: string, lines: string | undefined): string {
  const start = text.indexOf(BEGIN);
  if (start === -1) return lines ? appendLines(text, lines) : text;
  const stop = text.indexOf(END, start);
  if (stop === -1)
    throw new SyntaxProblem(lineAt(text, start), `Remora's block has no end. Put "${END}" after its last line.`);
  const end = stop + END.length;
  return lines ? text.slice(0, start) + lines + text.slice(end) : removeLines(text, start, end);
}

/** Only the block: reading the whole tmux.conf again would repeat whatever it appends or starts. */
async function load(server: Tmux, lines: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "remora-"));
  try {
    writeFileSync(join(folder, "tmux.conf"), `${lines}\n`);
    await server.run([["source-file", join(folder, "tmux.conf")]]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function unload(server: Tmux): Promise<void> {
  const show = async (name: string): Promise<string> => (await server.run([["show", "-gqv", name]])).replace(/\n$/, "");
  const [right, room, keys] = [
    await show("status-right"),
    await show("@agent_status_room"),
    await server.run([["list-keys"]]),
  ];
  await server.run([
    ["set-hook", "-gu", THEME_HOOK],
    ["set", "-g", "--", "status-right", right.replace(SEGMENT, "")],
    ...(room ? [["set", "-g", "status-right-length", room]] : []),
    ...[...keys.matchAll(/ -T prefix +(\w) .*@agent_status_command/g)].map(([, key = ""]) => ["unbind", key]),
    ...["command", "segment", "room"].map((name) => ["set", "-gqu", `@agent_status_${name}`]),
  ]);
}
