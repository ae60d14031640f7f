// Edits and conditions that read the same in several languages.
import type { Edit, Site } from "./language.ts";

export const when =
  (suits: (site: Site) => boolean, edit: Edit): Edit =>
  (site) =>
    suits(site) ? edit(site) : undefined;

export const replace =
  (pattern: RegExp, replacement: string): Edit =>
  ({ text }) =>
    text.replace(pattern, replacement);

/** Tries the pattern on the node's line, up to the node. */
export const follows = (pattern: RegExp) => (site: Site) => pattern.test(lineBefore(site));

const lineBefore = ({ before }: Site): string => before.slice(before.lastIndexOf("\n") + 1);

/** The name in front of a list of parameters or arguments. */
export const owner = (site: Site): string => /(\w+)(?:<.*>|\[.*\])?\s*$/.exec(lineBefore(site))?.[1] ?? "";

export const rename: Edit = ({ text }) => `${text}2`;
export const renameUsed = when(({ text, mentions }) => mentions(text) > 1, rename);
export const renameUnused = when(({ text, mentions }) => mentions(text) === 1, rename);

/** For a list of parameters or arguments whose function the project declares, and names somewhere else too. */
export const ofOwn = (edit: Edit): Edit =>
  when((site) => site.declarations(owner(site)) > 0 && site.mentions(owner(site)) > 1, edit);

/** For a method's name or parameters, if another declaration has the same name. */
export const ofRedeclared = (edit: Edit): Edit =>
  when((site) => site.declarations(site.text.startsWith("(") ? owner(site) : site.text) > 1, edit);

/** Adds an item to the end of a list in parentheses, unless the list matches `unless` or holds a comment. */
export const append =
  (item: string, unless?: RegExp): Edit =>
  ({ text }) => {
    if (unless?.test(text) || /\/\/|#/.test(text)) return undefined;
    return /^\(\s*\)$/.test(text) ? `(${item})` : text.replace(/,?\s*\)$/, (end) => `, ${item}${end}`);
  };

export const dropLastArgument = when(({ text }) => /^\([\w .,&]+\)$/.test(text), replace(/(, )?[^,()]+\)$/, ")"));

/** These two take a list of arguments that has a plain string or number in it. */
export const literalOfOtherType: Edit = ({ text }) =>
  text.replace(LITERAL, (literal) => (/^\d/.test(literal) ? '"many"' : "7"));
export const literalOfSameType: Edit = ({ text }) =>
  text.replace(LITERAL, (literal) => (/^\d/.test(literal) ? `${Number(literal) + 1}` : `"a, (b"`));
const LITERAL = /(?<=^\((?:[\w.]+, )*)(?:\d+|"[^"\\\n]*"|'[^'\\\n]{2,}')(?=[,)])/;

export const breakLineInList = when(({ text }) => /^\(\w[^\n]*\)$/.test(text), replace(/^\(/, "(\n        "));

/** Puts a new line in front of a node that begins its own. `$&` in it stands for the node. */
export const lineAbove = (line: string): Edit =>
  when(follows(/^\s*$/), (site) => `${line.replace("$&", () => site.text)}\n${lineBefore(site)}${site.text}`);

/** Repeats a one-line statement that calls one of the project's functions. */
export const repeatCall = when(
  ({ text, declarations }) => declarations(/^[\w.:]*?(\w+)\(.*\)\??;?$/.exec(text)?.[1] ?? "") > 0,
  lineAbove("$&"),
);

/** A comment that holds what looks like a wrong call of the function below it. */
export const misleadingComment =
  (marker: string): Edit =>
  (site) =>
    lineAbove(`${marker} Once called as ${/(\w+)\(/.exec(site.text)?.[1] ?? "run"}(1, 2, 3, 4, 5).`)(site);

/**
 * Renames, throughout a function, the word that `declaration` captures. Members and keywords of that name stay.
 * Words that the project also uses elsewhere are chosen, since they tempt an analyser most.
 */
export const renameThroughout =
  (declaration: RegExp): Edit =>
  ({ text, mentions }) => {
    const name = declaration.exec(text)?.[1];
    if (!name || text.split("\n").length > 25) return undefined;
    const uses = new RegExp(`(?<![.\\w])${name}\\b(?!=[^=])`, "g");
    return mentions(name) > (text.match(uses)?.length ?? 0) ? text.replace(uses, `${name}2`) : undefined;
  };

/** Deletes a method if another has the name that `declaration` captures. */
export const removeRedeclared = (declaration: RegExp): Edit =>
  when(
    ({ text, declarations }) => declarations(declaration.exec(text)?.[1] ?? "") > 1,
    () => "",
  );

export const flipComparison = replace(/^([\w.]+) ==(=?) /, "$1 !=$2 ");
