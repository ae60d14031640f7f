import type { SignalError } from "@remora/claude";
import { firstFew } from "../git/first-few.ts";
import type { Discovery } from "../store/discoveries.ts";
import type { TaskRecord } from "../task.ts";
import type { CommandResult } from "./command.ts";

const MAX_DISCOVERIES_LENGTH = 12_000;

const PROTOCOL = `You work unattended, in a git worktree made for this task. Change nothing outside it.
Do not commit or switch branches: your work is committed for you when it is done.
That commit leaves out files that git ignores, and uncommitted changes inside submodules.
Commands left running in the background end with your turn.
If the project has a CLAUDE.md or an AGENTS.md that you have not been shown, read it first.

Report with these tags, written in your reply as plain text. In backticks, a code block, a file or a tool call they do not count.
Put COMPLETE, BLOCKED or PENDING on a line of its own, in your last reply, after all tool calls.
<axiom>COMPLETE</axiom> when all of the task is done. The checks are then run, and if one fails you get its output.
<axiom>BLOCKED:reason</axiom> when you cannot go on. End your turn with it.
<axiom>PENDING:question</axiom> when only the user can decide something. End your turn with it, and the answer comes next.
<axiom>PROGRESS:40</axiom> now and then, from 0 to 100.
<axiom>RESOLVED</axiom> after you resolve a merge conflict.
<axiom>DISCOVERY_GLOBAL:fact</axiom> for a lasting fact about the project that would save any later task time.
<axiom>DISCOVERY_LOCAL:fact</axiom> for one that only helps agents in your role.
Beside COMPLETE, sum up your work in a few lines. They become the body of the commit.`;

const GO_ON =
  "Go on with the task from where the worktree stands. End your turn with COMPLETE, BLOCKED or PENDING, on a line of its own.";

export function systemPrompt(task: TaskRecord, toolGuide: string | undefined): string {
  return paragraphs(task.persona.prompt, PROTOCOL, toolGuide);
}

/** An agent that remembers its earlier turns hears only what is new. */
export function iterationPrompt(task: TaskRecord, discoveries: Discovery[], isContinued: boolean): string {
  const checks = task.checks.map((check) => `- ${check}`).join("\n");
  const checksPart =
    checks && `These checks must pass. You may run each, exactly as written, from the top of the worktree:\n${checks}`;
  const news = [discoveriesPart(discoveries), ...task.feedback];
  if (isContinued) return paragraphs(...news, GO_ON, checksPart);
  const followUps = task.follow_ups.filter((said) => !task.feedback.includes(said));
  const resumed = task.iterations > 0 ? GO_ON : undefined;
  return paragraphs(`Your task:\n${task.description}`, task.context, ...followUps, checksPart, ...news, resumed);
}

export function failureFeedback({ command, exitCode, output }: CommandResult): string {
  const how = exitCode === null ? "did not finish" : `failed with exit status ${exitCode}`;
  return `You signalled COMPLETE, but \`${command}\` ${how}. Mend the cause, and signal again.\n<output>\n${output}\n</output>`;
}

export function brokenFeedback(list: string): string {
  return `You signalled COMPLETE, but these places no longer fit the code that they use:\n${list}\nMend them, or say why they must stay, and signal again.`;
}

export function mergeFeedback(branch: string, problem: string, outputs: string[]): string {
  return paragraphs(
    `Your work could not be merged, because ${problem}`,
    ...outputs.map((output) => `<output>\n${output}\n</output>`),
    `${branch} has now been merged into your worktree. Edit the files until its work and yours both hold. Run no git command to stage, commit or abort: the merge is finished for you. Then signal RESOLVED and COMPLETE.`,
  );
}

export function conflictFeedback(statusLines: string[]): string {
  return `The merge left conflicts in these files, as \`git status --short\` shows them:\n${statusLines.join("\n")}
Between the conflict markers, HEAD is your side. With a D, one side deleted the file: keep it or delete it. If you cannot join a binary file, signal BLOCKED.`;
}

export function markerFeedback(places: string[]): string {
  return `Conflict markers are left at ${firstFew(places)}. Resolve them, and signal again.`;
}

export function messageFeedback(task: TaskRecord, { output }: CommandResult): string {
  return `The checks passed, but a git hook refused this commit message:\n<message>\n${commitMessage(task)}</message>\n<output>\n${output}\n</output>
The first line of your next reply becomes the subject, and the rest the body. Write only those, and signal COMPLETE again.`;
}

export function signalFeedback({ code, raw }: SignalError): string {
  return `This was not a valid signal (${code}), so it did nothing: ${raw.slice(0, 200)}`;
}

export function commitMessage({ id, description, summary, subject }: TaskRecord): string {
  const body = subject !== null && summary.startsWith(subject) ? summary.slice(subject.length).trim() : summary;
  return `${paragraphs(subject ?? subjectOf(description), body, `Remora-Task: ${id}`)}\n`;
}

function subjectOf(description: string): string {
  const [first = ""] = description.replace(/^#+\s*/, "").split(/\r?\n/);
  const characters = [...first];
  if (characters.length <= 72) return first;
  const start = characters.slice(0, 71).join("");
  return `${start.replace(/\s+\S*$/, "")}…`;
}

/** The newest that fit. */
function discoveriesPart(discoveries: Discovery[]): string | undefined {
  let room = MAX_DISCOVERIES_LENGTH;
  const lines: string[] = [];
  for (const { text } of discoveries.toReversed()) {
    room -= text.length;
    if (room >= 0) lines.unshift(`- ${text}`);
  }
  return lines.length > 0
    ? `What agents have found out about this project. It may be out of date:\n${lines.join("\n")}`
    : undefined;
}

function paragraphs(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
