import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { describe, expect, it } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";

const files = {
  "a.py":
    "import os\n\nfrom b import helper\n\n\ndef stamp(moment):\n    return helper(moment)\n\n\ndef sibling(x, y):\n    return 'SIBLING BODY'\n",
  "b.py": "def helper(value, strict=False):\n    return 'HELPER BODY'\n",
};
const never = new Promise(() => {});
const toolResults = (model) =>
  model.requests
    .at(-1)
    .body.messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);

describe("the prompt", () => {
  it("holds source, surroundings, conventions, notes, mail, diagnostics and chat, and no other body", async () => {
    const { call, chat, model } = await rig({ ...files, "AGENTS.md": "Use tabs in Makefiles." });
    await chat("a.py::stamp", "an earlier question");
    await call("note.add", { agent_id: "a.py::stamp", text: "UTC only" });
    await call("agent.send", { agent_id: "a.py::stamp", message: "it is slow" });
    await call("buffer.diagnostics", { path: "a.py", source: "pyright", items: [{ line: 7, message: "bad type" }] });
    await chat("a.py::stamp", "add timezone support");
    const { prompt } = model.requests.at(-1);
    const wanted = [
      "return helper(moment)",
      "import os",
      "sibling(x, y)",
      "helper(value, strict=False)",
      "Use tabs",
      "UTC only",
    ];
    for (const text of [...wanted, "it is slow", "bad type", "an earlier question", "add timezone support"])
      expect(prompt).toContain(text);
    expect(prompt).not.toMatch(/SIBLING BODY|HELPER BODY/);
  });

  it("fits the budget for a file larger than any context, which may then not rewrite itself whole", async () => {
    const big = Array.from({ length: 4000 }, (_, n) => `def f${n}(x):\n    return x + ${n}\n`).join("\n\n");
    const { chat, model } = await rig({ "big.py": big, "AGENTS.md": "rule\n".repeat(20_000) });
    model.play([rewrite("x = 1"), calls("edit_self", { old_text: "return x + 3999", new_text: "return x" })]);
    const { changes } = await chat("big.py");
    expect(model.requests[0].raw.length).toBeLessThan(6000 * 4);
    expect(changes[0].content).toBe(big.replace("x + 3999", "x"));
  });

  it("never holds a file that git ignores or that lies outside the root", async () => {
    const { box, project, chat, model } = await rig({
      ...files,
      ".gitignore": "secret.py\nCLAUDE.md\n",
      "secret.py": "KEY = 'TOP SECRET'\n",
      "CLAUDE.md": "TOP SECRET",
    });
    writeFiles(box.dir, { "outside.py": "KEY = 'TOP SECRET'\n" });
    for (const name of ["link.py", "AGENTS.md"]) symlinkSync(join(box.dir, "outside.py"), project.path(name));
    symlinkSync("secret.py", project.path("inner.py"));
    model.play([
      {
        calls: ["secret.py", "../outside.py", "link.py", "inner.py"].map((agent) => ({
          name: "read_agent",
          input: { agent },
        })),
      },
    ]);
    await chat("a.py::stamp");
    expect(toolResults(model).map((text) => /git ignores it|outside the project/.test(text))).toEqual([
      true,
      true,
      true,
      true,
    ]);
    expect(model.requests.map(({ raw }) => raw).join()).not.toContain("TOP SECRET");
  });
});

describe("a turn", () => {
  it("asks its file for an import, and the user gets both edits together", async () => {
    const { chat, model, id, select } = await rig(files);
    model.play([
      rewrite("def stamp(moment):\n    return helper(moment.astimezone(ZoneInfo('UTC')))"),
      calls("send_message", { to: "parent", message: "import ZoneInfo" }),
      { text: "Now in UTC." },
      calls("add_code", { source: "from zoneinfo import ZoneInfo" }),
      { text: "Imported." },
    ]);
    const result = await chat("a.py::stamp");
    expect(result).toMatchObject({ output: "Now in UTC.", turns: 2, needs_review: null });
    expect(result.changes).toMatchObject([{ agents: [await id("a.py::stamp"), await id("a.py")] }]);
    expect(result.changes[0].content).toMatch(/from zoneinfo import ZoneInfo\n[\s\S]*ZoneInfo\('UTC'\)/);
    expect((await select("a.py")).inbox).toMatchObject([{ read: true, content: { message: "import ZoneInfo" } }]);
  });

  it.each([
    [{}, /3 messages deep \(swarm.max_depth\)/],
    [{ max_depth: 50 }, /8 turns \(swarm.max_turns\)/],
    [{ max_depth: 50, max_turns: 50, max_tokens: 5000 }, /5000 tokens \(swarm.max_tokens\)/],
  ])("stops two agents that keep answering each other, and says so (%o)", async (swarm, notice) => {
    const { chat, model, select } = await rig(files, { config: { swarm } });
    model.play(({ prompt, body }) =>
      body.messages.at(-1).role === "tool"
        ? {}
        : calls("send_message", {
            to: prompt.includes("You are the function stamp") ? "sibling" : "stamp",
            message: "and you?",
          }),
    );
    expect((await chat("a.py::stamp")).notices.join()).toMatch(notice);
    expect((await select("a.py::stamp")).links).toContainEqual(
      expect.objectContaining({ name: "sibling", relation: "learned" }),
    );
  });

  it("shows a queued chat the lines that were selected when it was sent", async () => {
    const it = await rig({ "a.py": "def f():\n    chosen()\n" });
    const editor = it.editor();
    await editor.open("a.py");
    let release = () => {};
    it.model.play([{ text: [new Promise((resolve) => (release = resolve)), "one"] }]);
    const first = editor.call("agent.chat", { agent_id: "a.py::f", message: "one" });
    const range = { start_line: 2, end_line: 2 };
    const second = editor.call("agent.chat", { agent_id: "a.py::f", message: "two", range });
    await expect.poll(() => it.model.requests).toHaveLength(1);
    await editor.type("a.py", "def f():\n    above()\n    chosen()\n");
    release();
    await Promise.all([first, second]);
    expect(it.model.requests[1].prompt).toContain("selected these lines:\n```\n    chosen()\n```");
  });

  it("waits after ask_user, through a restart, until the next chat", async () => {
    const it = await rig(files);
    it.model.play([calls("ask_user", { question: "Which zone?" })]);
    expect(await it.chat("a.py::stamp")).toMatchObject({ question: "Which zone?", proposal_id: null });
    await it.open();
    expect(await it.select("a.py::stamp")).toMatchObject({ status: "WAITING", question: "Which zone?" });
    await it.chat("a.py::stamp", "UTC");
    expect(it.model.requests.at(-1).prompt).toContain("Which zone?");
    expect((await it.select("a.py::stamp")).status).toBe("DORMANT");
  });

  it("finds and reads agents, and writes, changes and deletes its notes", async () => {
    const { chat, model, select } = await rig(files);
    model.play([
      calls("find_agents", { query: "help" }),
      calls("read_agent", { agent: "helper" }),
      calls("remember", { note: "first" }),
    ]);
    await chat("a.py::stamp");
    expect(toolResults(model).slice(0, 2)).toEqual([
      expect.stringContaining("b.py::helper"),
      expect.stringContaining("HELPER BODY"),
    ]);
    const [{ id }] = (await select("a.py::stamp")).notes;
    model.play([calls("remember", { id, note: "second" })]);
    await chat("a.py::stamp");
    expect((await select("a.py::stamp")).notes).toMatchObject([{ id, text: "second", author: "agent" }]);
    model.play([calls("remember", { id, note: "" })]);
    await chat("a.py::stamp");
    expect((await select("a.py::stamp")).notes).toEqual([]);
  });

  it("makes a proposal of code that was only printed, or says that nothing changed", async () => {
    const { chat, model } = await rig(files);
    model.play([{ text: "Here:\n```python\ndef stamp(moment):\n    return 0\n```" }]);
    expect((await chat("a.py::stamp")).changes[0].content).toContain("    return 0\n");
    model.play([rewrite("def stamp(moment):\n    # ... rest unchanged ..."), { text: "I did it." }]);
    expect(await chat("a.py::stamp")).toMatchObject({
      proposal_id: null,
      notices: [expect.stringContaining("edit was refused")],
    });
  });

  it("leaves mail unread and makes no edit when it fails, and keeps what the user typed", async () => {
    const { call, chat, model, select } = await rig(files);
    await call("agent.send", { agent_id: "a.py::stamp", message: "look" });
    model.play([
      rewrite("def stamp(moment):\n    return 0"),
      { respond: (response) => response.writeHead(401).end("{}") },
    ]);
    await expect(chat("a.py::stamp", "typed with care")).rejects.toThrow(/api_key/);
    expect(await select("a.py::stamp")).toMatchObject({
      unread: 1,
      status: "DORMANT",
      chat_history: [{ content: "typed with care" }],
    });
    expect((await call("proposal.list")).proposals).toEqual([]);
    await call("agent.trigger", { agent_id: "a.py::stamp" });
    expect((await select("a.py::stamp")).unread).toBe(0);
  });

  it("is one at a time for an agent, and can be cancelled while it runs or waits", async () => {
    const { chat, call, model, select } = await rig(files);
    model.play(() => ({ text: ["thinking", never] }));
    const outcomes = Promise.allSettled([chat("a.py::stamp", "one"), chat("a.py::stamp", "two")]);
    await expect.poll(() => model.requests.length).toBe(1);
    expect((await select("a.py::stamp")).status).toBe("RUNNING");
    expect(await call("agent.cancel", { agent_id: "a.py::stamp" })).toEqual({ cancelled: 2 });
    expect((await outcomes).map(({ reason }) => reason.code)).toEqual(["cancelled", "cancelled"]);
    expect([model.requests.length, (await select("a.py::stamp")).status]).toEqual([1, "DORMANT"]);
  });

  it("is stopped at its deadline", async () => {
    const { chat, model } = await rig(files, { config: { swarm: { turn_seconds: 0.2 } } });
    model.play(() => ({ text: [never] }));
    await expect(chat("a.py::stamp")).rejects.toThrow(/swarm.turn_seconds/);
  });
});

it("polls mail in the background when asked to, up to the hourly cap, and applies nothing", async () => {
  const { call, model, notices, project, badges } = await rig(files, {
    config: { swarm: { poll: true, poll_turns_per_hour: 1 } },
  });
  model.play([calls("edit_self", { old_text: "return", new_text: "yield" })]);
  for (const agent_id of ["a.py::stamp", "b.py::helper"]) await call("agent.send", { agent_id, message: "look" });
  await expect.poll(() => notices.join()).toContain("poll_turns_per_hour");
  expect(Object.keys(await badges())).toHaveLength(1);
  expect([(await call("proposal.list")).proposals.length, project.git("status", "--short")]).toEqual([1, ""]);
});
