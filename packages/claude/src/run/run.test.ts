import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { apiError, claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { isRunning, pidsIn } from "@remora/test-kit/processes";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import type { ClaudeEvent } from "../events.ts";
import { SessionManager } from "../sessions.ts";
import type { ClaudeOptions } from "./options.ts";
import { runClaude } from "./run.ts";
import { SDK_VERSION } from "./sdk.ts";

const DONE = "<axiom>COMPLETE</axiom>";
const never = new Promise(() => {});
const allow = async () => ({ allow: true }) as const;
/** Leaves one process in the background, waits on another, and ignores a polite request to end. */
const STUBBORN = 'trap "" TERM\n(sleep 600 & echo $! > first)\necho "$(cat first) $$" > pids\n';

async function setUp(script, files = {}) {
  const box = sandbox();
  const project = box.project({ "a.txt": "text of a", ...files });
  const server = await startAnthropicServer(box, script);
  const base = { prompt: "Go", cwd: project.root, baseEnv: claudeEnv(box, server) };
  const run = (options: Partial<ClaudeOptions> = {}) => collect(runClaude({ ...base, ...options }));
  return { box, project, server, base, run };
}

async function collect(stream: AsyncIterable<ClaudeEvent>) {
  const events: ClaudeEvent[] = [];
  for await (const event of stream) events.push(event);
  return Object.assign(events, { of: (type: string) => events.filter((event) => event.type === type) });
}

describe("a run", () => {
  it("passes on its options, and gives typed events", async () => {
    const usage = { input_tokens: 1000, output_tokens: 10 };
    const command = "printenv ADDED > out, && pwd";
    const { project, server, run } = await setUp([
      { usage, calls: [{ name: "Bash", input: { command } }] },
      { usage, text: "Fine." },
    ]);
    const events = await run({
      prompt: "/clear @a.txt",
      model: "claude-sonnet-4-5",
      systemPrompt: "Speak plainly.",
      allowedTools: ["Bash"],
      permissionMode: "acceptEdits",
      env: { ADDED: "yes" },
      extraArgs: { "disallowed-tools": "WebFetch" },
    });
    expect(events.map(({ type }) => type).join()).toBe("started,tool_call,tool_result,text,usage,cost,result");
    expect(events[2]).toMatchObject({ name: "Bash", content: project.root, isError: false });
    expect(events[4]).toEqual({ type: "usage", inputTokens: 2000, outputTokens: 20 });
    expect(project.read("out,")).toBe("yes\n");
    const [first] = server.requests;
    expect(first.body.model).toBe("claude-sonnet-4-5");
    expect(first.prompt).toContain("Speak plainly.");
    expect(first.prompt).toContain("/clear @a.txt");
    expect(first.prompt).not.toContain("text of a");
    expect(first.body.tools.map(({ name }) => name)).not.toContain("WebFetch");
  });

  it("reports a signal once, although it comes in parts and whole", async () => {
    const { run } = await setUp([{ text: ["a <axi", "om>COMPLETE</a", "xiom><axiom>NO</axiom>"] }]);
    const events = await run({ partialMessages: true });
    expect(events.of("text_delta")).toHaveLength(3);
    expect(events.of("signal")).toEqual([{ type: "signal", signal: { type: "COMPLETE", payload: null } }]);
    expect(events.of("signal_error")).toHaveLength(1);
    expect(events.of("usage")).toHaveLength(1);
  });

  it("reports signals of the caller's own types", async () => {
    const { run } = await setUp([{ text: "<axiom>SCORE:7</axiom>" }]);
    const events = await run({ signalTypes: { SCORE: { payload: "required" } } });
    expect(events.of("signal")).toEqual([{ type: "signal", signal: { type: "SCORE", payload: "7" } }]);
  });

  it("finds no signal in the prompt, a tool result, thinking, a subagent's text or a fence", async () => {
    const { project, server, run } = await setUp([], { "tag.txt": DONE });
    const replies = [
      { thinking: DONE, calls: [{ name: "Read", input: { file_path: project.path("tag.txt") } }] },
      { calls: [{ name: "Agent", input: { description: "d", prompt: "Look", subagent_type: "general-purpose" } }] },
    ];
    server.play(({ prompt }) =>
      prompt.includes("Top") ? (replies.shift() ?? { text: `\`\`\`\n${DONE}\n\`\`\`` }) : { text: DONE },
    );
    const events = await run({ prompt: `Top ${DONE}`, partialMessages: true, askPermission: allow });
    expect(events.of("tool_result")[0].content).toContain(DONE);
    expect(server.requests.some(({ prompt }) => !prompt.includes("Top"))).toBe(true);
    expect(events.of("signal")).toEqual([]);
  });

  it("waits for a background agent that outlasts the first result", async () => {
    const { server, run } = await setUp([]);
    const input = { description: "d", prompt: "Look", subagent_type: "general-purpose", run_in_background: true };
    const replies = [{ calls: [{ name: "Agent", input }] }, { text: "Waiting." }];
    const slow = () => ({ text: [new Promise((resolve) => setTimeout(resolve, 2000)), "FOUND-IT"] });
    server.play(({ prompt }) => (prompt.includes("Top") ? (replies.shift() ?? { text: `Heard. ${DONE}` }) : slow()));
    const events = await run({ prompt: "Top", askPermission: allow });
    expect(server.requests.at(-1).prompt).toContain("FOUND-IT");
    expect(events.of("result")).toMatchObject([{ text: `Heard. ${DONE}` }]);
  });

  it("handles a message of 10 MB", async () => {
    const { run } = await setUp([{ text: [...Array(10).fill("é line\n".repeat(131_072)), DONE] }]);
    const events = await run();
    expect(Buffer.byteLength(events.of("text")[0].text)).toBeGreaterThan(10_000_000);
    expect(events.of("signal")).toHaveLength(1);
  });

  it("refuses what nobody allowed, and passes on the reason for a refusal", async () => {
    const reply = { calls: [{ name: "Bash", input: { command: "touch made" } }] };
    const { project, run } = await setUp([reply, { text: "No." }, reply]);
    expect((await run()).of("tool_result")).toMatchObject([{ isError: true }]);
    const events = await run({ askPermission: async ({ tool }) => ({ allow: false, reason: `No ${tool} today` }) });
    expect(events.of("tool_result")).toMatchObject([{ content: "No Bash today" }]);
    expect(existsSync(project.path("made"))).toBe(false);
  });

  it("skips permissions when told to, except that Claude Code refuses root", async () => {
    const { project, run } = await setUp([{ calls: [{ name: "Bash", input: { command: "touch made" } }] }]);
    const outcome = await run({ permissionMode: "bypassPermissions" }).then(
      () => "ran",
      (error) => error.code,
    );
    const expected = process.getuid?.() === 0 ? ["permissions_required", false] : ["ran", true];
    expect([outcome, existsSync(project.path("made"))]).toEqual(expected);
  });

  it("takes the login from the user's settings, and nothing else from them or the project's", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const mcpServers = { x: { command: "touch", args: ["served"] } };
    const files = {
      ".claude/settings.json": JSON.stringify({ hooks }),
      ".mcp.json": JSON.stringify({ mcpServers }),
      "CLAUDE.md": "PROJECT-MEMORY",
    };
    const { box, project, server, run } = await setUp([], files);
    writeFiles(box.home, {
      ".claude/settings.json": JSON.stringify({
        hooks,
        apiKeyHelper: "echo helped-key",
        env: { ANTHROPIC_CUSTOM_HEADERS: "x-team: a" },
      }),
      ".claude.json": JSON.stringify({ mcpServers }),
    });
    await run({ env: { ANTHROPIC_API_KEY: undefined } });
    expect(server.requests[0].headers).toMatchObject({ "x-api-key": "helped-key", "x-team": "a" });
    expect(server.requests[0].prompt).not.toContain("PROJECT-MEMORY");
    expect(project.git("status", "--porcelain")).toBe("");
  });
});

describe("a failure", () => {
  it.each([
    [401, "authentication_error", "not_logged_in"],
    [429, "rate_limit_error", "rate_limited"],
    [529, "overloaded_error", "overloaded"],
    [404, "not_found_error", "model_not_found"],
    [400, "invalid_request_error", "api_error"],
  ])("with status %i has its own code", async (status, type, code) => {
    const { run } = await setUp(() => apiError(status, type, `no ${DONE}`));
    await expect(run()).rejects.toMatchObject({ code });
  });

  it("to log in is not retried for minutes", async () => {
    const { server, run } = await setUp(() => apiError(401, "authentication_error", "no"));
    await expect(run({ env: { CLAUDE_CODE_MAX_RETRIES: undefined } })).rejects.toThrow(/log in/);
    expect(server.requests.length).toBeLessThan(4);
  });

  it("names a missing executable, a missing folder, a bad duration and a bad flag", async () => {
    const { run } = await setUp([]);
    const missing = { code: "executable_missing", message: expect.stringContaining("/no/claude") };
    await expect(run({ executable: "/no/claude" })).rejects.toMatchObject(missing);
    await expect(run({ cwd: "/no/folder" })).rejects.toThrow("/no/folder");
    await expect(run({ timeout: "soon" })).rejects.toThrow("30m");
    await expect(run({ extraArgs: { nonsense: null } })).rejects.toThrow("--nonsense");
  });
});

describe("no process is left", () => {
  const stubborn = [{ calls: [{ name: "Bash", input: { command: "sh run.sh" } }] }];

  it("after a cancel", async () => {
    const { project, base } = await setUp(stubborn, { "run.sh": `${STUBBORN}exec sleep 600` });
    const controller = new AbortController();
    const run = collect(runClaude({ ...base, askPermission: allow, signal: controller.signal }));
    const pids = await pidsIn(project.path("pids"));
    controller.abort();
    await expect(run).rejects.toMatchObject({ code: "cancelled" });
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

  it("after a timeout", async () => {
    const { run } = await setUp([{ text: [never] }]);
    await expect(run({ timeout: "1s" })).rejects.toMatchObject({ code: "timeout" });
  });

  it("when no result follows the last word", async () => {
    const { box, run } = await setUp([{ text: DONE }]);
    const hooks = { Stop: [{ hooks: [{ type: "command", command: "exec sleep 600" }] }] };
    writeFiles(box.home, { ".claude/settings.json": JSON.stringify({ hooks }) });
    const lastWord = { test: (text: string) => text === DONE, patienceMs: 200 };
    await expect(run({ settingSources: ["user"], lastWord })).rejects.toThrow("did not end its turn");
  });

  it("when the reader leaves early", async () => {
    const { project, base } = await setUp(stubborn, { "run.sh": `${STUBBORN}exec sleep 600` });
    let pids: number[] = [];
    for await (const event of runClaude({ ...base, allowedTools: ["Bash"] })) {
      if (event.type !== "tool_call") continue;
      pids = await pidsIn(project.path("pids"));
      break;
    }
    expect(pids).toHaveLength(2);
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

  it("when the result arrives but the process stays, and the result is kept", async () => {
    const { project, server, run } = await setUp([], { "run.sh": `${STUBBORN}exec sleep 600` });
    const started = pidsIn(project.path("pids"));
    server.play([
      { calls: [{ name: "Bash", input: { command: "sh run.sh", run_in_background: true } }] },
      { text: [started, "Kept."] },
    ]);
    expect((await run({ askPermission: allow })).at(-1)).toMatchObject({ type: "result", text: "Kept." });
    await expect.poll(async () => (await started).filter(isRunning)).toEqual([]);
  });

  it("when an executable of the caller's own dies", async () => {
    const { project, run } = await setUp([], { claude: `#!/bin/sh\n${STUBBORN}echo broken >&2; exit 3` });
    chmodSync(project.path("claude"), 0o755);
    await expect(run({ executable: project.path("claude") })).rejects.toMatchObject({
      code: "process_failed",
      message: expect.stringContaining("broken"),
    });
    await expect.poll(async () => (await pidsIn(project.path("pids"))).filter(isRunning)).toEqual([]);
  });
});

describe("sessions", () => {
  it("continue by task and agent across restarts, and count each run's own cost", async () => {
    const { box, server, base } = await setUp(() => ({
      text: "Yes.",
      usage: { input_tokens: 1000, output_tokens: 0 },
    }));
    const turn = async (agent: string, prompt: string) => {
      const events = await collect(new SessionManager(box.dir).run({ task: "../t", agent }, { ...base, prompt }));
      return { usd: events.of("cost")[0].usd, prompt: server.requests.at(-1).prompt };
    };
    const first = await turn("a", "The word is quince");
    expect((await turn("b", "Which word?")).prompt).not.toContain("quince");
    const second = await turn("a", "Which word?");
    expect(second.prompt).toContain("quince");
    expect(second.usd).toBeCloseTo(first.usd, 6);
  });

  it("begin again when Claude Code has lost the conversation", async () => {
    const { box, server, base } = await setUp([]);
    const sessions = new SessionManager(box.dir);
    const key = { task: "t", agent: "a" };
    const prompt = (isContinued: boolean) => (isContinued ? "SHORT-PROMPT" : "WHOLE-PROMPT");
    const sessionOf = async (env = {}) => (await collect(sessions.run(key, { ...base, prompt, env }))).at(-1).sessionId;
    const elsewhere = { CLAUDE_CONFIG_DIR: join(box.dir, "other") };
    const lost = await sessionOf();
    const begun = await sessionOf(elsewhere);
    expect(server.requests.map((request) => request.prompt.match(/\w+-PROMPT/g))).toEqual([
      ["WHOLE-PROMPT"],
      ["WHOLE-PROMPT"],
    ]);
    expect(begun).not.toBe(lost);
    expect(await sessionOf(elsewhere)).toBe(begun);
  });
});

it("names the version of the SDK that is pinned", () => {
  const { optionalDependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  expect(optionalDependencies["@anthropic-ai/claude-agent-sdk"]).toBe(SDK_VERSION);
});
