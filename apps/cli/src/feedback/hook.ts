// `remora-feedback AGENT`: the hook that answers. It starts at every tool call, so it only passes the event on.
// Whatever goes wrong, it prints nothing and exits with 0.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { contextOutput, FEEDBACK_HOOKS, type FeedbackCall, readFeedbackCall } from "@remora/bridges";
import { feedbackText, isHoldText } from "@remora/client";
import { findProject, hostSocketPath, statusSocketPath } from "@remora/config";
import type { Feedback, FeedbackEvent } from "@remora/protocol/internal";
import { askSocket } from "./ask-socket.ts";

const { env } = process;
const DAEMON_MS = 150;
/** From the start of the process. The rest of the time is for the daemon, and for ending. */
const ANSWER_MS = Math.min(Number(env.REMORA_FEEDBACK_MS) || 2000, 9000) - 250;

const startedAt = Date.now() - process.uptime() * 1000;
const timeLeft = (): number => startedAt + ANSWER_MS - Date.now();

function end(): never {
  process.exit(0);
}

process.on("uncaughtException", end);
const waitForInput = setTimeout(end, timeLeft());
const chunks: Buffer[] = [];
process.stdin.on("data", (chunk) => chunks.push(chunk));
process.stdin.on("end", async () => {
  clearTimeout(waitForInput);
  const output = await respond(process.argv[2] ?? "", JSON.parse(Buffer.concat(chunks).toString()));
  if (output) process.stdout.write(JSON.stringify(output), end);
  else end();
});

async function respond(agent: string, payload: unknown): Promise<object | undefined> {
  const hooks = FEEDBACK_HOOKS[agent];
  const call = hooks && readFeedbackCall(agent, hooks, payload);
  // A task of `remora run` is not a terminal agent's session.
  if (!call || env.AXIOM_TASK_ID || isHoldText(call.prompt)) return undefined;
  const isStop = call.event.moment === "stop" || call.event.moment === "end";
  // Under Codex's shared server every hook has the first pane's variables, and only the daemon knows better.
  const place =
    agent === "codex"
      ? isStop && (await tellDaemon(call, {}))
      : { pane: env.TMUX_PANE, server: env.TMUX?.replace(/,\d+,\d+$/, "") };
  const feedback = await ask({ ...call.event, ...place, sent_at: startedAt, deadline: startedAt + ANSWER_MS });
  const verdict = { stop: feedback?.held ? "held" : "let_go", breaks: feedback?.breaks, unchecked: !feedback };
  if (isStop) await tellDaemon(call, verdict);
  else if (feedback ? feedback.may_hold : call.event.moment === "results") await tellDaemon(call, { stop: "in_doubt" });
  const text = feedback && feedbackText(feedback);
  if (!text) return undefined;
  return isStop ? hooks.hold(text) : contextOutput(call.name, text);
}

/** Asks the project's host if one runs, and starts none. */
async function ask(event: FeedbackEvent): Promise<Feedback | undefined> {
  const socket = hostSocketPath(env, findProject(event.cwd).root);
  const answer = await askSocket<Feedback>(socket, "feedback.hear", event, timeLeft());
  if (answer || timeLeft() < 1) return answer;
  // In a process of its own, which goes on after the hook has given up, and keeps what it finds for the next one.
  return new Promise((resolve) => {
    setTimeout(() => resolve(undefined), timeLeft());
    const options = { maxBuffer: Infinity };
    const child = execFile(process.execPath, [join(__dirname, "../feedback-alone.js")], options, (error, stdout) =>
      resolve(error ? undefined : JSON.parse(stdout)),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}

function tellDaemon(
  { event, pid }: FeedbackCall,
  news: object,
): Promise<Pick<FeedbackEvent, "pane" | "server"> | undefined> {
  const params = { agent: event.agent, key: event.session_id, pid, ...news };
  return askSocket(statusSocketPath(env), "feedback", params, DAEMON_MS);
}
