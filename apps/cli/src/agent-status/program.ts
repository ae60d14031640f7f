import { pathToFileURL } from "node:url";
import { liveStateSchema, RemoraError } from "@remora/protocol";
import { waitReasonSchema } from "@remora/protocol/internal";
import { Command, Option } from "commander";
import { DAEMON_SCRIPT } from "../apps.ts";
import { addCompletionCommand } from "../completion.ts";
import { print } from "../output.ts";
import { runProgram } from "../run-program.ts";
import { type Daemon, withDaemon } from "./client.ts";
import { list } from "./list.ts";
import { next } from "./next.ts";
import { notify } from "./notify.ts";
import { pick } from "./pick.ts";
import { printBar } from "./print-bar.ts";
import { wrap } from "./wrap.ts";

const program = new Command("agent-status")
  .description("Shows in tmux which coding agents work and which wait for you")
  .version(REMORA_VERSION)
  .option("--socket <path>", "the daemon's socket; else $AGENT_STATUS_SOCKET, else ~/.config/agents/agent-status.sock")
  .enablePositionalOptions()
  .addHelpText("after", "\nWith no command, it prints the bar. `remora setup` wires tmux and your agents.");

await runProgram(program, () => {
  addViews();
  addReports();
  addLifecycle();
  addCompletionCommand(program);
});

function addViews(): void {
  command("status", "Print the bar, for #(agent-status)", ["tmux set -g status-right '#(agent-status)'"], true)
    .option("--plain", "without colours")
    .allowExcessArguments()
    .action((options, { args }: Command) => {
      if (args[0]) throw new RemoraError("usage", `There is no command "${args[0]}". Add --help for the list.`);
      printBar(options);
    });
  command("list", "List the agents", ["agent-status list --json | jq '.sessions[].agents[]'"])
    .option("--json", "print the result of the status method")
    .action(list);
  command("next", "Jump to the most urgent, longest waiting agent; again for the one after", [
    "bind a run-shell -b 'agent-status next --client #{q:client_name}'",
  ])
    .option("--client <name>", "the tmux client to move; else the one in use")
    .action(next);
  command("pick", "See what each agent asks in a popup, and answer it or jump to its pane", [
    "bind A run-shell -b 'agent-status pick --client #{q:client_name}'",
  ])
    .option("--client <name>", "the tmux client to show it on; else the one in use")
    .option("--here", "draw in this terminal, not in a popup")
    .action(pick);
}

function addReports(): void {
  const state = (): Option => new Option("--state <state>", "its state").choices(liveStateSchema.options);
  const reason = (): Option => new Option("--reason <reason>", "why it waits").choices(waitReasonSchema.options);
  command("register", "Show an agent until it is unregistered, and print its id", [
    'id=$(agent-status register --session api --pane "$TMUX_PANE" --agent deploy --state working)',
  ])
    .requiredOption("--session <name>", "its session, if tmux does not know the pane")
    .option("--pane <pane>", "its tmux pane, such as %3")
    .requiredOption("--agent <name>", "its name")
    .addOption(state())
    .addOption(reason())
    .action(({ socket, ...fields }) =>
      withDaemon({ socket, start: true }, async (daemon) => {
        const place = { tmux: process.env.TMUX, cwd: process.cwd() };
        print((await daemon.request("upsert", { ...fields, ...place, pinned: true })).agent_id);
      }),
    );
  command("update", "Change an agent's state", ['agent-status update --id "$id" --state waiting --reason done'])
    .requiredOption("--id <id>", "the id that register printed")
    .addOption(state().makeOptionMandatory())
    .addOption(reason())
    .action(({ socket, id, ...status }) =>
      ask(socket, (daemon) => daemon.request("update", { agent_id: id, ...status })),
    );
  command("unregister", "Remove an agent", ['agent-status unregister --id "$id"'])
    .requiredOption("--id <id>", "the id that register or list printed")
    .action(({ socket, id }) => ask(socket, (daemon) => daemon.request("unregister", { agent_id: id })));
  command("notify", "Take Codex's notice of a finished turn", [
    'notify = ["agent-status", "notify"]  # in ~/.codex/config.toml',
  ])
    .argument("<json>", "what Codex adds as the last argument")
    .action(notify);
  command("wrap", "Run any program, and show it for as long as it lives", ["agent-status wrap -- aider --yes"])
    .argument("<program>")
    .argument("[args...]")
    .option("--agent <name>", "its name; else the program's")
    .option("--session <name>", "its session outside tmux; else the folder's name")
    .addOption(state().default("working"))
    .passThroughOptions()
    .action(wrap);
}

function addLifecycle(): void {
  command("daemon", "Run the daemon in the foreground; otherwise it starts by itself", ["agent-status daemon"])
    .addOption(new Option("--on-demand").hideHelp())
    .action(async ({ socket, onDemand }) => {
      // In this process, so that whoever supervises it holds the daemon's own pid.
      process.argv.splice(2, Infinity, ...(socket ? ["--socket", socket] : []), ...(onDemand ? [] : ["--foreground"]));
      await import(pathToFileURL(DAEMON_SCRIPT).href);
    });
  command("stop", "Stop the daemon and clear the bars; agents return by themselves, except those made by register", [
    "agent-status stop",
  ]).action(({ socket }) =>
    withDaemon({ socket, isQuiet: true }, async (daemon) => {
      await daemon.request("daemon.stop", {});
      await daemon.closed;
    }),
  );
}

/** A subcommand that takes `--socket` before its name or after it. */
function command(name: string, description: string, examples: string[], isDefault = false): Command {
  return program
    .command(name, { isDefault })
    .description(description)
    .option("--socket <path>", "the daemon's socket")
    .addHelpText("after", `\nExample:\n${examples.map((example) => `  ${example}`).join("\n")}`)
    .hook("preAction", (self) => void self.setOptionValue("socket", self.opts().socket ?? program.opts().socket));
}

async function ask(socket: string | undefined, request: (daemon: Daemon) => Promise<object>): Promise<void> {
  if (await withDaemon({ socket }, request)) return;
  throw new RemoraError("no_daemon", "No daemon is running, so there is no such agent. Register it again.");
}
