import { runClaude, SignalParser } from "@remora/claude";
import { bash, claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { pidsIn } from "@remora/test-kit/processes";
import { Sandbox } from "@remora/test-kit/sandbox";
import { type Figure, percentile, time } from "../measure.ts";

const PAIRS = 30;
const CANCELS = 10;
const MEGABYTE = 1_000_000;

const REPLY = `I read \`src/limit.ts\` and found that the window is compared with \`<\` where it needs \`<=\`.

- The bucket refills once a second, so a burst at the boundary was counted twice.
- Two callers pass a size of 0, which now means "no limit".

\`\`\`ts
export const allows = (count: number, size: number): boolean => size === 0 || count <= size;
\`\`\`

<axiom>PROGRESS:60</axiom> Next I will run the tests.

`;

export default async function* (): AsyncIterable<Figure> {
  yield parser("Signal parser on Markdown replies, in 4 kB pieces", REPLY, 100);
  yield parser("Signal parser on nothing but broken tags and backticks", "<axiom>` <axiom>BLOCKED:``");
  const box = new Sandbox();
  try {
    yield await overhead(box);
    yield await cancel(box, "Cancel to no process, during a reply", false);
    yield await cancel(box, "Cancel to no process, during a command that ignores it", true);
  } finally {
    await box.dispose();
  }
}

function parser(work: string, sample: string, atLeast?: number): Figure {
  const text = sample.repeat((20 * MEGABYTE) / sample.length);
  const pieces = Array.from({ length: text.length / 4096 }, (_, index) => text.slice(index * 4096, (index + 1) * 4096));
  const rates = Array.from({ length: 7 }, () => {
    const start = performance.now();
    const signals = new SignalParser();
    for (const piece of pieces) signals.push(piece);
    signals.end();
    return (pieces.length * 4096) / MEGABYTE / ((performance.now() - start) / 1000);
  });
  return { work, value: percentile(rates, 50), unit: "MB/s", atLeast };
}

/** The model answers at once, so this is the worst case: a real run lasts far longer, and the wrapper adds no more. */
async function overhead(box: Sandbox): Promise<Figure> {
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  const server = await startAnthropicServer(box);
  const env = claudeEnv(box, server);
  const cwd = box.project({ "a.txt": "a" }).root;
  const common = { cwd, permissionMode: "acceptEdits" } as const;
  const systemPrompt = { type: "preset", preset: "claude_code" } as const;
  const runs = {
    bare: () => query({ prompt: "Go", options: { ...common, env, systemPrompt, settingSources: [] } }),
    wrapped: () => runClaude({ ...common, prompt: "Go", baseEnv: env }),
  };
  const times: Record<keyof typeof runs, number[]> = { bare: [], wrapped: [] };
  for (let pair = 0; pair < PAIRS; pair++) {
    for (const name of pair % 2 ? (["bare", "wrapped"] as const) : (["wrapped", "bare"] as const)) {
      server.play([write(`${name}-${pair}.txt`, "text"), { text: REPLY }]);
      times[name].push(await time(() => drain(runs[name]())));
    }
  }
  const [bare, wrapped] = [percentile(times.bare, 50), percentile(times.wrapped, 50)];
  const detail = `${wrapped.toFixed(0)} ms against ${bare.toFixed(0)} ms, medians of ${PAIRS}`;
  return {
    work: "Wrapper over a bare SDK run of two requests",
    value: (wrapped / bare - 1) * 100,
    unit: "%",
    atMost: 5,
    detail,
  };
}

async function cancel(box: Sandbox, work: string, inCommand: boolean): Promise<Figure> {
  const server = await startAnthropicServer(box);
  const project = box.project(
    { "run.sh": 'trap "" TERM INT; echo $$ > "$1"; exec sleep 600' },
    { name: `cancel-${inCommand}` },
  );
  const times: number[] = [];
  for (let round = 0; round < CANCELS; round++) {
    server.play([inCommand ? bash(`sh run.sh pid-${round}`) : { text: ["Working", new Promise(() => {})] }]);
    const controller = new AbortController();
    const options = { prompt: "Go", cwd: project.root, baseEnv: claudeEnv(box, server), allowedTools: ["Bash"] };
    const events = runClaude({ ...options, partialMessages: true, signal: controller.signal });
    while ((await events.next()).value.type !== (inCommand ? "tool_call" : "text_delta"));
    const rest = drain(events).catch(() => {});
    if (inCommand) await pidsIn(project.path(`pid-${round}`));
    controller.abort();
    times.push(await time(() => rest));
  }
  const detail = `slowest of ${CANCELS}; median ${percentile(times, 50).toFixed(0)} ms`;
  return { work, value: Math.max(...times), unit: "ms", atMost: 500, detail };
}

async function drain(events: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of events);
}
