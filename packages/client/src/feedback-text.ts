// Feedback in words. Each fact is stated as a fact: a model may take what sounds like an order for an injection.
import { type BrokenUse, type Feedback, printable, quoteNote } from "@remora/protocol/internal";

// With 12 notes, these keep a message within the 10,000 characters that Claude Code takes.
const MAX_NOTE_CHARACTERS = 400;
const SHARED_ORIGIN_CHARACTERS = 30;
const MAX_LINE_CHARACTERS = 500;
const MAX_LIST_CHARACTERS = 2400;
const MAX_CLASH_CHARACTERS = 300;
const MAX_PLACES_OF_A_CAUSE = 12;

const HOLD_OPENING = "Remora: this session's edits leave";

/** What the agent is told. Empty if there is nothing to say. */
export function feedbackText(feedback: Feedback): string {
  const { broken, held } = feedback;
  if (!held) return [notesPart(feedback), breaksPart(feedback), clashesPart(feedback)].filter(Boolean).join("\n\n");
  const closing = "Please go on and mend them, or say why they can stay. Remora asks only once.";
  return [`${HOLD_OPENING} ${counted(broken.length, "place")} broken.`, ...listOf(broken), closing].join("\n");
}

/** Some agents hand the text of a hold back as if the user had typed it. */
export function isHoldText(prompt: string): boolean {
  return prompt.startsWith(HOLD_OPENING);
}

function notesPart({ notes, more_notes }: Feedback): string {
  if (notes.length === 0) return "";
  const lines = notes.map(({ selector, text, ...origin }) => {
    // Quoting must not make the line longer: it would escape each double quote, and it doubles each backslash.
    const backslashes = Math.min(text.split("\\").length - 1, MAX_NOTE_CHARACTERS / 2);
    const room = MAX_NOTE_CHARACTERS - backslashes - (origin.shared ? SHARED_ORIGIN_CHARACTERS : 0);
    const shown = line(text, room).replaceAll('"', "'");
    const cut = [...text].length > room ? " (cut short; `remora note` has all of it)" : "";
    return `- ${line(selector, 100)} ${quoteNote({ ...origin, text: shown })}${cut}`;
  });
  const more = more_notes > 0 ? [`Left out: ${counted(more_notes, "more note")}, until their file is next read.`] : [];
  return ["Remora: notes that were left on this code.", ...lines, ...more].join("\n");
}

function breaksPart({ broken, unchecked }: Feedback): string {
  if (broken.length === 0) return "";
  const certain = broken.filter((each) => each.certain).length;
  const claims = [
    certain > 0 && `broke ${counted(certain, "place")}`,
    certain < broken.length &&
      `may have broken ${counted(broken.length - certain, certain > 0 ? "more place" : "place")}`,
  ];
  const [first] = unchecked;
  const others = unchecked.length > 1 ? `, and ${unchecked.length - 1} more` : "";
  const unseen = first ? [`Not checked: ${line(`${first.path} (${first.reason})`, 200)}${others}.`] : [];
  return [`Remora: your latest edits ${claims.filter(Boolean).join(", and ")}.`, ...listOf(broken), ...unseen].join(
    "\n",
  );
}

function clashesPart({ clashes, more_clashes }: Feedback): string {
  if (clashes.length === 0) return "";
  const lines = clashes.map((clash) => `- ${line(clash, MAX_CLASH_CHARACTERS)}`);
  const more = more_clashes > 0 ? [`Left out: ${more_clashes} more. \`remora clashes\` lists them all.`] : [];
  return ["Remora: your edits would clash with another worktree's, once the two are merged.", ...lines, ...more].join(
    "\n",
  );
}

/** Each cause with its places: what is certain first, and tests last. */
function listOf(broken: BrokenUse[]): string[] {
  const rank = ({ certain, path }: BrokenUse): number =>
    (certain ? 0 : 2) + Number(/(^|[/_.])(tests?|spec)[/_.]/.test(path));
  const causes = new Map<string, BrokenUse[]>();
  for (const use of broken.toSorted((a, b) => rank(a) - rank(b))) {
    const cause = `${line(use.summary, MAX_LINE_CHARACTERS)}${use.certain ? "" : " (not certain)"}`;
    causes.set(cause, [...(causes.get(cause) ?? []), use]);
  }
  const lines: string[] = [];
  let left = broken.length;
  for (const [cause, uses] of causes) {
    const places = uses.slice(0, MAX_PLACES_OF_A_CAUSE).map((use) => `${line(use.path, 130)}:${use.line}`);
    const entry = `- ${cause}\n  ${places.join(", ")}`;
    if ([...lines, entry].join("").length > MAX_LIST_CHARACTERS) break;
    lines.push(entry);
    left -= places.length;
  }
  return left > 0
    ? [...lines, `Left out: ${counted(left, "more place")}. \`remora check\` lists all that is uncommitted.`]
    : lines;
}

/** On one line, so that nothing in it can pass for Remora's own words. */
function line(text: string, limit: number): string {
  const characters = [...printable(text).replace(/\s+/g, " ").trim()];
  return characters.slice(0, limit).join("") + (characters.length > limit ? "…" : "");
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
