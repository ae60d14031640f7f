import type { Construct } from "../model/construct.ts";
import { areOverloads, fullNameOf } from "../model/overloads.ts";
import { constructOf, type EditTarget } from "./edit.ts";
import { commentLength, type EditingRules } from "./editing-rules.ts";
import { type Fragment, readFragment } from "./fragment.ts";
import { bareLines, escapeRegExp, lineEnd, lineStart, trimLines } from "./lines.ts";
import { isPlaceholder, refusePlaceholder } from "./placeholder.ts";
import { commentsAbove } from "./preamble.ts";

/** A construct's own new source, and the new code that goes beside it. */
export interface Isolated {
  before: string[];
  own: string;
  after: string[];
}

interface Piece {
  text: string;
  construct?: Construct;
}

const DEMO = /^(?:print\(|console\.log\(|assert\b|if __name__|(?:#|\/\/|--) *(?:example|usage|test))/im;

/** Picks a construct out of a source that may also repeat its class, its neighbours or the whole file. */
export async function isolate(target: EditTarget, source: string): Promise<Isolated | { refusal: string }> {
  const construct = constructOf(target);
  const fragment = await readFragment(target, source);
  const own = findOwn(target, fragment);
  if (!own || (fragment.errors > 0 && own.isTop)) {
    const ancestors = target.parsed.constructs.filter((other) => other !== construct && encloses(other, construct));
    const outer = fragment.constructs.find((found) => found.isTop && ancestors.some((other) => isSame(other, found)));
    return outer ? { refusal: onlyYourself(construct, outer.name) } : { before: [], own: source, after: [] };
  }
  const { editing } = target;
  // Inside its class, a placeholder may stand for the other members. One that touches a method may be its missing end.
  const doubtful = own.isTop ? source : source.slice(0, lineEnd(source, lineEnd(source, own.end) + 1)).slice(own.end);
  const placeholder = refusePlaceholder(doubtful, own.isTop ? fragment.strings : [], target.text);
  if (placeholder) return placeholder;
  const known = new Set(bareLines(target.text));
  const isKnown = (text: string): boolean =>
    bareLines(text).every(
      (line) => known.has(line) || isPlaceholder(line) || commentLength(line, editing) > 0 || line === "pass",
    );
  const pieces = own.isTop ? piecesOf(source, fragment) : piecesAround(source, own);
  const place = pieces.findIndex((piece) => piece.construct === own);
  const result: Isolated = { before: [], own: "", after: [] };
  for (const [index, piece] of pieces.entries()) {
    const twin = piece.construct && twinOf(target, piece.construct, own);
    const side = index < place ? result.before : result.after;
    if (index === place) result.own = piece.text;
    else if (piece.construct && isDemo(piece.construct, twin, editing)) continue;
    else if (twin) {
      if (twin.bodyHash !== piece.construct?.bodyHash && !isKnown(piece.text))
        return { refusal: onlyYourself(construct, twin.name) };
    } else if (piece.construct && isVersionOf(piece.construct, own, editing)) {
      if (piece.construct.bodyHash !== construct.bodyHash)
        return { refusal: `The source defines ${own.name} twice. Send one version.` };
    } else if (piece.construct) side.push(piece.text);
    else if (!own.isTop) {
      if (!isKnown(piece.text)) return { refusal: onlyYourself(construct, "the code around it") };
    } else if (index > place) {
      if (!isKnown(piece.text) && !DEMO.test(piece.text)) return { refusal: strayCode(construct, piece.text) };
    } else {
      const fresh = statementsOf(piece.text).filter((statement) => !isKnown(statement));
      const stray = fresh.find((statement) => !declaresNewName(statement, target.text));
      if (stray) return { refusal: strayCode(construct, stray) };
      if (fresh.length > 0) side.push(fresh.join("\n"));
    }
  }
  return result;
}

function findOwn(target: EditTarget, { constructs }: Fragment): Fragment["constructs"][number] | undefined {
  const construct = constructOf(target);
  const score = (found: Fragment["constructs"][number]): number =>
    Number(found.type === construct.type) * 2 +
    Number(found.qualifiedName === construct.qualifiedName) * 2 +
    Number(found.isTop) -
    Number(areOverloads(found, construct)) * 4 +
    Number(found.signature === construct.signature) * 3;
  const parent = target.parsed.constructs[construct.parent];
  const named = constructs.filter(
    (found) =>
      found.name === construct.name &&
      found.type !== "import" &&
      (found.isTop || constructs.some((outer) => parent && isSame(outer, parent) && encloses(outer, found))),
  );
  const [best, ...others] = named.sort((a, b) => score(b) - score(a));
  // Some models send the old version and then the new one.
  const revised =
    best?.bodyHash === construct.bodyHash &&
    others.findLast((other) => isVersionOf(other, best, target.editing) && !twinOf(target, other, best));
  if (best) return revised || best;
  // One new name and not the old one: a rename.
  const fresh = constructs.filter(
    (found) => found.isTop && !target.parsed.constructs.some((old) => isSame(old, found)),
  );
  return fresh.length === 1 ? fresh[0] : undefined;
}

/** The construct of the file that `found` repeats. A second definition of the target's own name is new, unless the file has it. */
function twinOf(target: EditTarget, found: Construct, own: Construct): Construct | undefined {
  const construct = constructOf(target);
  const twins = target.parsed.constructs.filter(
    (old) =>
      old !== construct &&
      isSame(old, found) &&
      !areOverloads(old, found) &&
      (old.parent === construct.parent || old.qualifiedName === found.qualifiedName),
  );
  const same = twins.find((old) => old.bodyHash === found.bodyHash);
  const isOtherReceiver = (old: Construct): boolean =>
    target.editing.looseMethods?.signature.test(old.signature) === true && old.qualifiedName !== found.qualifiedName;
  return same ?? twins.find((old) => !isOtherReceiver(old) && (found.name !== own.name || old.type === found.type));
}

/** The top-level definitions, each with the comments above it, and the loose code between them. */
function piecesOf(source: string, { constructs }: Fragment): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  for (const construct of constructs.filter(({ isTop, type }) => isTop && type !== "import")) {
    if (construct.start < at) continue;
    const start = Math.max(at, commentsAbove(source, construct.start));
    const end = lineEnd(source, construct.end);
    pieces.push({ text: source.slice(at, start) }, { text: source.slice(start, end), construct });
    at = end;
  }
  pieces.push({ text: source.slice(at) });
  return pieces.map((piece) => ({ ...piece, text: trimLines(piece.text) })).filter(({ text }) => text !== "");
}

function piecesAround(source: string, construct: Construct): Piece[] {
  const isAlone = source.slice(lineStart(source, construct.start), construct.start).trim() === "";
  const start = isAlone ? commentsAbove(source, construct.start) : construct.start;
  return [
    { text: source.slice(0, start) },
    { text: source.slice(start, construct.end), construct },
    { text: source.slice(construct.end) },
  ];
}

/** Loose code, cut before each line that is at its margin and closes nothing. */
function statementsOf(text: string): string[] {
  return text.split(new RegExp(`\\n(?=${/^[ \t]*/.exec(text)?.[0]}[^\\s)\\]}"'\`])`));
}

/** Whether this is a constant or a variable that the file does not have yet. */
function declaresNewName(statement: string, file: string): boolean {
  const name = /^\s*(?:(?:export|pub|const|let|var|static|local|private|readonly) )*([\w$]+)[^=\n(]*=/.exec(
    statement,
  )?.[1];
  return (
    name !== undefined && !new RegExp(`^[\\w \\t]*\\b${escapeRegExp(name)}\\b *(?::[^=\\n]*)?=[^=]`, "m").test(file)
  );
}

function isDemo({ name }: Construct, twin: Construct | undefined, editing: EditingRules): boolean {
  return name === editing.demoFunction && !twin;
}

/** Two definitions that cannot stand side by side, as a getter and its setter or two overloads can. */
function isVersionOf(a: Construct, b: Construct, { accessor }: EditingRules): boolean {
  const name = (construct: Construct): string => fullNameOf(construct).replace(/#\d+$/, "");
  const isPlain = ({ start, headStart, signature }: Construct): boolean =>
    start === headStart && !accessor?.test(signature);
  return (
    name(a) === name(b) &&
    a.type === b.type &&
    a.type !== "impl" &&
    (a.signature === b.signature || (isPlain(a) && isPlain(b)))
  );
}

function isSame(a: Construct, b: Construct): boolean {
  return a.name === b.name && a.type !== "file" && a.type !== "import" && (a.type === "impl") === (b.type === "impl");
}

function encloses(outer: Construct, inner: Construct): boolean {
  return outer !== inner && outer.start <= inner.start && inner.end <= outer.end;
}

function onlyYourself({ name }: Construct, other: string): string {
  return `The source also changes ${other}. Send only ${name}, and ask for other changes with send_message.`;
}

function strayCode({ name }: Construct, code: string): string {
  const line = bareLines(code)[0]?.slice(0, 100);
  return `"${line}" stands outside ${name}. Send only the definition of ${name}, with its body indented inside it.`;
}
