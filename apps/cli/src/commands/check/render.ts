import { styleText } from "node:util";
import type { BrokenUse, CodeChange, CodeReport } from "@remora/protocol/internal";
import { oneLine, plural } from "../../output.ts";

const MAX_UNCHECKED_SHOWN = 20;
const COLOURS = { added: "green", removed: "red", modified: "yellow", renamed: "cyan", moved: "cyan" } as const;

type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

/** Breaks first, then changed signatures, then the rest by file. */
export function renderDiff(report: CodeReport, inColour: boolean): string[] {
  const paint: Paint = (style, text) => (inColour ? styleText(style, oneLine(text)) : oneLine(text));
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [paint("bold", title), ...lines, ""] : []);
  const changes = withoutImplied(report.changes);
  const signatures = changes.filter(hasNewSignature);
  return [
    ...section(
      "Broken",
      renderBroken(
        report.broken.filter(({ certain }) => certain),
        (text) => paint("red", text),
        paint,
      ),
    ),
    ...section(
      "May be broken",
      renderBroken(
        report.broken.filter(({ certain }) => !certain),
        (text) => paint("yellow", text),
        paint,
      ),
    ),
    ...section(
      "Signatures",
      signatures.flatMap((change) => renderSignature(change, paint)),
    ),
    ...section(
      signatures.length > 0 ? "Other changes" : "Changes",
      renderRest(
        changes.filter((each) => !hasNewSignature(each)),
        paint,
      ),
    ),
    ...section(
      "Not checked",
      describeUnchecked(report.unchecked).map((line) => `  ${line}`),
    ),
    `${changes.length > 0 ? plural(changes.length, "change") : "No construct has changed"}. ${verdictOf(report)}`,
  ];
}

/** One sentence, which never claims more than was checked. */
export function verdictOf({ broken, unchecked }: CodeReport): string {
  const certain = broken.filter((each) => each.certain).length;
  const doubtful = broken.length - certain;
  const found = [
    certain > 0 ? `${plural(certain, "use")} ${certain === 1 ? "is" : "are"} broken` : "",
    doubtful > 0
      ? `${certain > 0 ? `${doubtful} more` : plural(doubtful, "use")} may be${certain > 0 ? "" : " broken"}`
      : "",
  ].filter(Boolean);
  const files = new Set(unchecked.map(({ path }) => path)).size;
  return `${found.join(", and ") || "Found nothing broken"}${files > 0 ? `, but ${plural(files, "file")} could not be checked` : ""}.`;
}

export function describeUnchecked(unchecked: CodeReport["unchecked"]): string[] {
  const lines = unchecked.slice(0, MAX_UNCHECKED_SHOWN).map(({ path, reason }) => oneLine(`${path}: ${reason}`));
  const more = unchecked.length - lines.length;
  return more > 0 ? [...lines, `${more} more, which --json lists`] : lines;
}

function renderBroken(broken: BrokenUse[], paintCause: (text: string) => string, paint: Paint): string[] {
  return [...grouped(broken, ({ summary }) => summary)].flatMap(([summary, uses]) => [
    `  ${paintCause(summary)}`,
    ...uses.map(({ path, line, column, agent }) => {
      const name = agent.slice(path.length + 2);
      return `    ${oneLine(`${path}:${line}:${column}`)}${name && `  ${paint("dim", name)}`}`;
    }),
  ]);
}

function renderSignature(change: CodeChange, paint: Paint): string[] {
  return [
    `  ${oneLine(`${change.path}:${change.lines?.[0]}  ${change.name}`)}${originOf(change, paint)}`,
    `    ${paint("red", `- ${change.old_signature}`)}`,
    `    ${paint("green", `+ ${change.new_signature}`)}`,
  ];
}

function renderRest(changes: CodeChange[], paint: Paint): string[] {
  return [...grouped(changes, ({ path }) => path)].flatMap(([path, own]) => [
    `  ${oneLine(path)}`,
    ...own.map((each) => {
      const { change, node_type, name, new_signature, old_signature } = each;
      const file = change === "modified" ? "its top-level code" : "the file";
      const label =
        node_type === "file"
          ? file
          : node_type === "import"
            ? (new_signature ?? old_signature ?? name)
            : `${node_type} ${name}`;
      return `    ${paint(COLOURS[change], change.padEnd(8))}  ${oneLine(label)}${originOf(each, paint)}`;
    }),
  ]);
}

function originOf({ change, edited, node_type, old_path, old_name }: CodeChange, paint: Paint): string {
  if (change !== "moved" && change !== "renamed") return "";
  const origin = node_type === "file" ? old_path : [old_path, old_name].filter(Boolean).join("::");
  const from = origin ? `  ${paint("dim", `from ${origin}`)}` : "";
  return edited ? `${from}  ${paint("yellow", "and edited")}` : from;
}

function hasNewSignature({ old_signature, new_signature, node_type }: CodeChange): boolean {
  return old_signature !== undefined && new_signature !== undefined && node_type !== "import";
}

/** What is inside a new or removed construct goes without saying, and so do the imports of such a file. */
function withoutImplied(changes: CodeChange[]): CodeChange[] {
  const whole = new Set(changes.map(({ path, name, change }) => `${change}\0${path}\0${name}`));
  return changes.filter(({ path, name, change, node_type }) => {
    if (change !== "added" && change !== "removed") return true;
    const owner =
      node_type === "import" ? path : node_type === "file" ? "" : name.slice(0, Math.max(0, name.lastIndexOf(".")));
    return !whole.has(`${change}\0${path}\0${owner}`);
  });
}

function grouped<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map(items.map((item): [string, T[]] => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}
