import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { claudeEnv, skipClaudeDialogs, startAnthropicServer } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { PLUGIN } from "@remora/test-kit/neovim";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { AGENDA, DATES } from "./rig.ts";

/** The program that the Claude Agent SDK brings. */
function sdkClaude() {
  const sdk = createRequire(join(CHECKOUT, "packages/claude/package.json")).resolve("@anthropic-ai/claude-agent-sdk");
  const name = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
  return join(dirname(createRequire(sdk).resolve(`${name}/package.json`)), "claude");
}

it("reviews a turn of the real Claude Code in tmux, and hands it the comments", { timeout: 180_000 }, async () => {
  const box = sandbox();
  const project = box.project({ "dates.py": DATES, "agenda.py": AGENDA });
  const run = (...args) => remora(box, args, { cwd: project.root });
  writeFiles(box.home, { ".claude/settings.json": "{}\n" });
  skipClaudeDialogs(box, project.root);
  expect(await run("setup", "--yes", "claude", "feedback")).toMatchObject({ exitCode: 0 });
  await run("note", "dates.py::format_time", "The log parser needs the colon");

  const call = (name, file, input) => ({ calls: [{ name, input: { file_path: project.path(file), ...input } }] });
  const edit = (old_string, new_string) => call("Edit", "dates.py", { old_string, new_string });
  const replies = [
    call("Read", "dates.py"),
    edit(
      '(moment):\n    return moment.strftime("%d',
      '(moment, zone):\n    moment = moment.astimezone(zone)\n    return moment.strftime("%d',
    ),
    edit("%H:%M", "%H.%M"),
    call("Write", "NEWS.md", { content: "Dates have zones.\n" }),
  ];
  const prompts = [];
  const server = await startAnthropicServer(box, ({ body, prompt }) => {
    prompts.push(prompt);
    return (body.tools?.length && replies.shift()) || { text: "Finished." };
  });
  const env = { ...claudeEnv(box, server), REMORA_FEEDBACK_MS: "9000" };
  const tmux = new TestTmux(box, { cwd: project.root, env, width: 100, height: 30 });
  const [claude, nvim] = ["%0", tmux.newWindow("%0", project.root)];
  const sees = (pane, text) => expect.poll(() => tmux.capture(pane), { timeout: 60_000 }).toMatch(text);
  /** Claude Code takes an Enter that comes right behind text for part of a paste. */
  const submit = (isTaken) =>
    expect.poll(() => isTaken() || tmux.keys(claude, "Enter"), { interval: 1000, timeout: 60_000 }).toBe(true);

  tmux.enter(nvim, `nvim -n -i NONE --cmd 'set rtp^=${PLUGIN}' +4 dates.py +RemoraConnect`);
  tmux.enter(claude, `${sdkClaude()} --model claude-sonnet-4-5 --permission-mode acceptEdits`);
  await sees(nvim, "Connected to");
  await sees(claude, "❯");
  tmux.type(claude, "Add time zones");
  await submit(() => replies.length < 4);
  await sees(nvim, "claude changed 2 files and leaves 2 places broken. See :RemoraChanges.");

  tmux.enter(nvim, ":RemoraChanges");
  await sees(nvim, /claude in %0: last turn.*Broken \(2\).*format_date.*note: The log parser.*NEWS\.md/s);
  tmux.type(nvim, "cGive zone a default");
  tmux.keys(nvim, "Escape", "Enter");
  await sees(nvim, "Comments (1)");
  tmux.type(nvim, "Jr");
  await sees(nvim, "Reverted format_time.");
  expect(project.read("dates.py")).toMatch(/zone.*%H:%M/s);
  await sees(nvim, "1 of 2 seen");
  tmux.type(nvim, "p");
  await sees(nvim, "Pasted into claude");

  replies.push(call("Read", "dates.py"), edit("moment, zone", "moment, zone=None"));
  await submit(() => replies.length < 2);
  expect(prompts.join()).toContain("1. dates.py:4-6 (format_date)\nGive zone a default");
  await sees(nvim, "claude changed 1 file. See");
  tmux.enter(nvim, ":RemoraChanges");
  await sees(nvim, /1 change .*def format_date\(moment, zone\): +│ +def format_date\(moment, zone=None\):/s);
});
