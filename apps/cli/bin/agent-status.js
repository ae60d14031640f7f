#!/usr/bin/env node
// tmux runs this at every refresh of `#(agent-status)`, so the bar is printed without loading the other commands.
const args = process.argv.slice(2).join(" ");
if (args === "" || args === "status") require("../dist/bar/print-bar.cjs").printBar({});
else import("../dist/agent-status.js");
