// Reads the output of a test runner or a compiler: which lines of the project it names, and what it says of each.
import { posix } from "node:path";
import type { CheckRun } from "@remora/protocol/internal";
import { groupBy } from "../analysis/identity/likeness.ts";

type Failure = CheckRun["failed"][number]["places"][number];

const MAX_FAILURES = 1000;
const MAX_LINE_CHARACTERS = 500;
const MAX_MESSAGE_LINES = 8;
/** How many lines away from a place its explanation may stand. */
const REACH = 200;

/** The start of an error's text, in a stack trace or a compiler's report. */
const HEADLINE = /^\s*(?:[\w.]*(?:Error|Exception)\b.*:|(?:error|warning|panic)(?:\[\w+\])?:|● |.* panicked at )/;

/** Where a place stands in the output. `rest` is what follows it on its line. */
interface Spot {
  lines: string[];
  at: number;
  rest: string;
}

/** The ways to name a place, each with where its explanation is. The first that fits a line counts. */
const FORMATS: { place: RegExp; explain(spot: Spot): string[] }[] = [
  // Python: File "a.py", line 2, in half
  { place: /^\s*File "(?<file>.+)", line (?<line>\d+)/, explain: (spot) => below(spot, /^[\w.]+(:|$)/).slice(0, 1) },
  // pytest, where an exception was raised: a.py:2: ZeroDivisionError
  { place: /^(?<file>\S.*\.py):(?<line>\d+): [A-Z]\w*$/, explain: (spot) => pytestError(spot, -1) },
  // pytest, on the way there: a.py:5: in test_half
  { place: /^(?<file>\S.*\.py):(?<line>\d+):(?: in \S+)?$/, explain: (spot) => pytestError(spot, 1) },
  // A Rust test: thread 'one' panicked at src/lib.rs:7:5:
  { place: /panicked at (?<file>.+?):(?<line>\d+):\d+/, explain: (spot) => paragraph(spot.lines, spot.at + 1) },
  // Node's TAP, and its list of failed tests
  { place: /^\s*location: '(?<file>.+):(?<line>\d+):\d+'/, explain: (spot) => below(spot, /^\s*error: /) },
  { place: /^test at (?<file>.+):(?<line>\d+):\d+$/, explain: (spot) => below(spot, HEADLINE) },
  // A JavaScript frame: at f (/a.js:2:9)
  { place: /^\s+[^(]+ \((?<file>.+):(?<line>\d+):\d+\)(?: \{)?$/, explain: headlineAbove },
  // rustc's and ruff's arrow, a Vitest frame, or a frame without a name
  { place: /^\s*(?:-->|❯|at) (?<file>.+?):(?<line>\d+):\d+(?: \{)?$/, explain: headlineAbove },
  // A Go frame: /a.go:4 +0x1d
  { place: /^\t(?<file>.+\.go):(?<line>\d+)(?: \+0x\w+)?$/, explain: headlineAbove },
  // tsc: a.ts(2,3): error
  { place: /^(?<file>\S.*?)\((?<line>\d+),\d+\): /, explain: ownWords },
  // Go, mypy, GCC and most others: a.go:4:2: undefined
  { place: /^\s*(?<file>\S.*?\.\w+):(?<line>\d+)(?::\d+)?(?::| -)(?:\s+|$)/, explain: ownWords },
];

/** `paths` are the project's files. `inside` gives an absolute path's name in the project, if it has one. */
export function failuresIn(output: string, paths: string[], inside: (path: string) => string | undefined): Failure[] {
  const lines = output.split(/\r?\n/).map((line) => line.slice(0, MAX_LINE_CHARACTERS).trimEnd());
  const byName = groupBy(paths, (path) => posix.basename(path));
  const failures = new Map<string, Failure>();
  for (const [at, text] of lines.entries()) {
    const format = FORMATS.find(({ place }) => place.test(text));
    const match = format?.place.exec(text);
    const { file = "", line = "" } = match?.groups ?? {};
    if (!format || !match || failures.size >= MAX_FAILURES) continue;
    const spot = { lines, at, rest: text.slice(match.index + match[0].length) };
    // A name may follow a function's, or the prefix that a monorepo's runner puts before each line.
    const readings = [file, file.slice(file.lastIndexOf(" ") + 1)].map(withoutScheme);
    const names = readings.flatMap((name) => (posix.isAbsolute(name) ? (inside(name) ?? []) : posix.normalize(name)));
    const path = names.map((name) => fileNamed(name, byName.get(posix.basename(name)) ?? [], spot)).find(Boolean);
    if (!path) continue;
    const words = format.explain(spot).slice(0, MAX_MESSAGE_LINES);
    const message = words.map((each) => each.trim()).join("\n") || text.trim();
    const severity = /^(\w*warning|note)\b/i.test(message) ? "warning" : "error";
    const key = `${path}:${line} ${message.split("\n")[0]}`;
    if (!failures.has(key)) failures.set(key, { path, line: Math.max(1, Number(line)), severity, message });
  }
  return [...failures.values()];
}

/** A command may run in a folder below the root. A name that fits several files then fits none. */
function fileNamed(name: string, namesakes: string[], spot: Spot): string | undefined {
  const fitting = namesakes.filter((path) => path.endsWith(`/${name}`));
  // A Go test gives only its file's name, and its package follows at the end.
  const isGoTest = /^\s+[^/]+\.go:/.test(spot.lines[spot.at] ?? "");
  const [goPackage = ""] = isGoTest ? below(spot, /^FAIL\t/) : [];
  const inPackage = fitting.filter((path) => goPackage.includes(`/${posix.dirname(path)}\t`));
  const [longest] = inPackage.sort((a, b) => b.length - a.length);
  return longest ?? namesakes.find((path) => path === name) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

function withoutScheme(name: string): string {
  if (!name.startsWith("file://")) return name;
  try {
    return decodeURIComponent(name.slice("file://".length));
  } catch {
    return name;
  }
}

/** The rest of the line, and the lines that are indented under it. */
function ownWords({ lines, at, rest }: Spot): string[] {
  const depth = (line = ""): number => line.search(/\S/);
  const next = lines.slice(at + 1, at + MAX_MESSAGE_LINES);
  const end = next.findIndex((line) => depth(line) <= depth(lines[at]));
  return [rest, ...(end < 0 ? next : next.slice(0, end))].filter(Boolean);
}

/** The nearest run of pytest's `E` lines, above or below. */
function pytestError({ lines, at }: Spot, direction: 1 | -1): string[] {
  const isError = (line = ""): boolean => /^E( |$)/.test(line);
  const near = direction > 0 ? lines.slice(at, at + REACH) : lines.slice(Math.max(0, at - REACH), at).reverse();
  const run = near.slice(Math.max(0, near.findIndex(isError)));
  const end = run.findIndex((line) => !isError(line));
  const words = (end < 0 ? run : run.slice(0, end)).map((line) => line.slice(1));
  return direction > 0 ? words : words.reverse();
}

function headlineAbove({ lines, at }: Spot): string[] {
  // In ruff's report, the line above the arrow starts with a rule's code.
  if (/^\s*-->/.test(lines[at] ?? "")) return lines.slice(at - 1, at);
  const start = Math.max(0, at - REACH);
  const found = lines.slice(start, at).findLastIndex((line) => HEADLINE.test(line));
  if (found < 0) return [];
  return paragraph(lines, start + found + (lines[start + found]?.includes(" panicked at ") ? 1 : 0));
}

function below({ lines, at }: Spot, pattern: RegExp): string[] {
  const found = lines.slice(at + 1, at + REACH).findIndex((line) => pattern.test(line));
  return found < 0 ? [] : paragraph(lines, at + 1 + found);
}

/** The lines from `start` up to a stack trace, an excerpt of source or the next report. */
function paragraph(lines: string[], start: number): string[] {
  const [first = "", ...next] = lines.slice(start, start + MAX_MESSAGE_LINES);
  const end = next.findIndex((line) =>
    /^\s*(at |❯ |>? *\d+ ?\||(note|code|stack|stack backtrace):|goroutine |-{3})/.test(line),
  );
  return [first, ...(end < 0 ? next : next.slice(0, end))].filter(Boolean);
}
