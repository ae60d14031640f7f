import { runClaude } from "@remora/claude";
import { bash, claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { writeFiles } from "@remora/test-kit/sandbox";
import { TestStatus } from "@remora/test-kit/status";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const UTILS = `def format_filename(filename):
    return filename.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def echo(message):
    print(message)
`;
const USERS = ["core", "exceptions", "files", "shell", "termui", "testing", "types"];
const user = `from utils import format_filename\n\n\ndef describe(path):\n    return format_filename(path)\n`;

it("gives the real Claude Code a note and the callers that it broke, and holds its stop once", async () => {
  const box = sandbox();
  const project = box.project({
    "utils.py": UTILS,
    "main.py": "from utils import echo\n\necho('hello')\n",
    ...Object.fromEntries(USERS.map((name) => [`${name}.py`, user])),
  });
  const run = (...args) => remora(box, args, { cwd: project.root });
  await run("note", "utils.py::format_filename", "never ignore errors here");
  await run("stop");
  writeFiles(box.home, { ".claude/settings.json": "{}\n" });
  expect(await run("setup", "--yes", "claude", "feedback")).toMatchObject({ exitCode: 0 });
  const status = new TestStatus(box);
  await status.start();
  const wire = await status.connect();
  await wire.call("subscribe");
  const log = [];
  wire.socket.on("data", (chunk) => String(chunk).includes('"reason":"done"') && log.push("done"));

  const file_path = project.path("utils.py");
  const edit = (old_string, new_string) => ({
    calls: [{ name: "Edit", input: { file_path, old_string, new_string } }],
  });
  const replies = [
    { calls: [{ name: "Read", input: { file_path } }] },
    edit("print(message)", "print(message, flush=True)"),
    edit("def format_filename(filename):", "def format_filename(filename, errors):"),
    bash("perl -pi -e 's/def echo/def say/' utils.py; false"),
    bash("perl -pi -e 's/echo/say/g' main.py"),
    { text: "Finished." },
    { text: "They can stay." },
  ];
  const told = [];
  const server = await startAnthropicServer(box, ({ prompt }) => {
    const all = prompt.match(/Remora: .*(\n(- | {2}|Please).*)*/g) ?? [];
    log.push(all.slice(told.length).join("\n"));
    told.splice(0, Infinity, ...all);
    return replies.shift();
  });
  const baseEnv = { ...claudeEnv(box, server), REMORA_FEEDBACK_MS: "9000" };
  const options = { cwd: project.root, baseEnv, settingSources: ["user"], allowedTools: ["Read", "Edit", "Bash"] };
  for await (const _ of runClaude({ prompt: "Let callers choose how errors are handled.", ...options }));

  const callers = `- def format_filename(filename) is now def format_filename(filename, errors)
  core.py:5, exceptions.py:5, files.py:5, shell.py:5, termui.py:5, testing.py:5, types.py:5`;
  await expect
    .poll(() => log.slice(0, 8))
    .toEqual([
      "",
      'Remora: notes that were left on this code.\n- utils.py::format_filename (by user): "never ignore errors here"',
      "",
      `Remora: your latest edits broke 7 places.\n${callers}`,
      "Remora: your latest edits broke 2 places.\n- echo was renamed to say in utils.py\n  main.py:1, main.py:3",
      "",
      `Remora: this session's edits leave 7 places broken.\n${callers}\nPlease go on and mend them, or say why they can stay. Remora asks only once.`,
      "done",
    ]);
  expect(JSON.stringify(wire.received)).toContain('"breaks":7');
});
