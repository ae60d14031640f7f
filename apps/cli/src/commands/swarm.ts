import { type Command, InvalidArgumentError } from "commander";

const AGENT = "an id, or src/a.py, src/a.py::Class.method or src/a.py:42";

const browse = () => import("./swarm/browse.ts");
const turns = () => import("./swarm/turns.ts");
const review = () => import("./swarm/review.ts");
const transfer = () => import("./swarm/transfer.ts");
const memory = () => import("./swarm/memory.ts");
const notes = () => import("./swarm/notes.ts");
const lifecycle = () => import("./swarm/lifecycle.ts");

/** The commands of code agents. Each one's code is loaded only when it runs. */
export function addSwarmCommands(program: Command): void {
  const add = (usage: string, summary: string, examples: string[]): Command =>
    program
      .command(usage)
      .description(summary)
      .option("--root <dir>", "any folder of the project (default: the current one)")
      .option("--json", "print JSON")
      .addHelpText(
        "after",
        `${/[<[]agent[>\]]/.test(usage) ? `\nAn agent is ${AGENT}.\n` : ""}\nExamples:\n${examples.map((each) => `  remora ${each}`).join("\n")}`,
      );

  program.commandsGroup("Code agents:");
  add("index", "Bring the project's index up to date", ["index", "index --root ~/src/api --json"]).action(
    async (options) => (await browse()).index(options),
  );
  add("agents [path]", "List the agents of a file, a folder or the project", [
    "agents src/a.py",
    "agents --find parse",
    "agents --unread",
  ])
    .option("--find <words>", "only those whose name or path holds every word")
    .option("--unread", "only those with unread mail")
    .action(async (path, options) => (await browse()).agents(path, options));
  add("show <agent>", "Show an agent's inbox, connections, notes and chat", [
    "show src/a.py::load",
    "show src/a.py:42 --source",
  ])
    .option("--source", "print its source too")
    .option("--log", "list its Jujutsu changes too")
    .action(async (agent, options) => (await browse()).show(agent, options));
  add("chat <agent> <message...>", "Tell an agent what to do; its edit becomes a proposal", [
    'chat src/a.py::load "add a timeout" --accept',
  ])
    .option("--accept", "apply the proposal at once")
    .action(async (agent, words, options) => (await turns()).chat(agent, words.join(" "), options));
  add("chats [agent]", "List recent chats, or print an agent's whole chat", [
    "chats",
    "chats src/a.py::load",
    "chats src/a.py::load --clear",
  ])
    .option("--clear", "delete the agent's chat; its notes and mail stay")
    .action(async (agent, options) => (await import("./swarm/chats.ts")).chats(agent, options));
  add("trigger <agent>", "Run an agent on its mail", ["trigger src/a.py::load"])
    .option("--accept", "apply the proposal at once")
    .action(async (agent, options) => (await turns()).trigger(agent, options));
  add("ripple [agent]", "Have the callers of changed code draft their fixes, as one proposal", [
    "ripple --dry-run",
    "ripple src/a.py::load --yes",
    'ripple --message "the timeout is now in seconds"',
    "ripple --into p3k9x0qa",
  ])
    .option("--dry-run", "only list the callers, and count the mechanical fixes and the turns")
    .option("-m, --message <text>", "why the code changed, for each caller's turn")
    .option("--into <proposal>", "mend what that proposal would break, in that same proposal")
    .option("-y, --yes", "do not ask first (a terminal is asked; a script is not)")
    .option("--accept", "apply the proposal at once")
    .action(async (agent, options) => (await turns()).ripple(agent, options));
  add("inbox [agent]", "Show an agent's mail, or all unread mail", ["inbox", "inbox src/a.py::load --clear"])
    .option("--clear", "put the mail away")
    .action(async (agent, options) => (await memory()).inbox(agent, options));
  add("send <agent> <message...>", "Leave a message, without starting a turn", [
    'send src/a.py::load "the timeout is too short"',
  ])
    .option("--from <name>", "the sender: a name or an agent (default: user)")
    .action(async (agent, words, options) => (await memory()).send(agent, words.join(" "), options));
  add("note [agent] [text...]", "Write, share, list, change or move notes", [
    'note src/a.py::load "callers rely on the order"',
    'note --share src/a.py::load "the whole team should know this"',
    "note src/a.py::load",
    "note --stale",
    "note --orphaned",
    "note src/b.py::read --attach n3k9x0qa",
    'note --edit n3k9x0qa "the order no longer matters"',
  ])
    .option("--share", "keep the note in a file under .remora/notes/, for git; with an id alone, share that note")
    .option("--unshare <id>", "make this shared note private")
    .option("--stale", "list the notes whose code has changed since")
    .option("--confirm <id>", "say that this note is still true")
    .option("--orphaned", "list the notes that are on no code")
    .option("--edit <id>", "replace this note's text")
    .option("--delete <id>", "delete this note")
    .option("--attach <id>", "move this note to the agent")
    .action(async (agent, words, options) => (await notes()).note(agent, words, options));
  add("export [file]", "Write every agent's private notes, chat and mail to state.jsonl, or to - for standard output", [
    "export",
    "export --no-chats --no-mail notes.jsonl",
    "export - | gzip > state.gz",
  ])
    .option("--no-chats", "leave out the chats")
    .option("--no-mail", "leave out the mail, and who has written to whom")
    .option("--force", "replace the file even if what it holds would be lost")
    .action(async (file, options) => (await transfer()).exportState(file, options));
  add("import [file]", "Read state.jsonl into this clone, matching agents by selector", ["import ../other/state.jsonl"])
    .option("--restore", "also add the notes that have been deleted since the export")
    .action(async (file, options) => (await transfer()).importState(file, options));

  program.commandsGroup("Proposals:");
  add("proposals [id]", "List pending proposals, or show one as a diff", ["proposals", "proposals p3k9x0qa"])
    .option("--all", "list decided ones too")
    .action(async (id, options) => (await review()).proposals(id, options));
  add("accept [id]", "Apply a proposal (default: the only pending one)", ["accept", "accept p3k9x0qa --markers"])
    .option("--markers", "on a conflict, write both sides between markers")
    .action(async (id, options) => (await review()).accept(id, options));
  add("reject [id] [reason...]", "Drop a proposal; its agents remember the reason", [
    'reject p3k9x0qa "keep it free of dependencies"',
  ])
    .option("--reason <text>", "the reason, when no id is given")
    .action(async (id, words, options) => (await review()).reject(id, words.join(" ") || options.reason, options));
  add("undo [id]", "Take back an accepted proposal (default: the last)", ["undo"]).action(async (id, options) =>
    (await review()).undo(id, options),
  );

  program.commandsGroup("The project's host:");
  program
    .command("serve")
    .description("Run the host in the foreground; other commands start it by themselves")
    .option("--root <dir>", "any folder of the project (default: the current one)")
    .option("--socket <path>", "listen here too")
    .option("--tcp <port>", "listen on loopback too; clients need the token", parsePort)
    .addHelpText("after", "\nExamples:\n  remora serve\n  REMORA_TOKEN=secret remora serve --tcp 7777")
    .action(async (options) => (await lifecycle()).serve(options));
  add("stop", "End the host", ["stop"]).action(async (options) => (await lifecycle()).stop(options));
  add("trust", "Let the project's remora.yaml, personas and Claude settings apply, as they are now", [
    "trust",
    "trust --revoke",
  ])
    .option("--revoke", "stop trusting them")
    .action(async (options) => (await lifecycle()).trust(options));
}

function parsePort(text: string): string {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return text;
  throw new InvalidArgumentError("Expected a port from 0 to 65535.");
}
