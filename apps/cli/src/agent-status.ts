import { printBar } from "./agent-status/print-bar.ts";

// tmux runs this at every refresh of `#(agent-status)`, so the bar is printed without loading the other commands.
const args = process.argv.slice(2).join(" ");
if (args === "" || args === "status") printBar({ plain: false });
else await import("./agent-status/program.ts");
