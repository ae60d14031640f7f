// What the tools that look around give back. Each result has a bound, and says how to get the rest.
import { selectorOf } from "../analysis/model/selector.ts";
import { escapeRegExp } from "../analysis/rewrite/lines.ts";
import type { Caller } from "../proposals/forecast.ts";
import type { ProjectTexts } from "./project-texts.ts";

export const MAX_RESULT_CHARACTERS = 6000;
const PAGE_LENGTH = 20;
const MAX_LINE_CHARACTERS = 160;
const CHARACTERS_BEFORE_MATCH = 60;

/** The query is plain text. Without a capital, it matches any case. */
export async function searchPage(texts: ProjectTexts, query: string, within: string, page: number): Promise<string> {
  if (query.includes("\n")) return "Search for one line at a time.";
  const pattern = new RegExp(escapeRegExp(query), query === query.toLowerCase() ? "i" : "");
  const { matches, tooLarge } = await texts.search(pattern, within, page * PAGE_LENGTH + 1);
  const lines = pageOf(matches, page, ({ path, line, text, index }) => `${path}:${line}: ${excerpt(text, index)}`);
  const hint = /[\\|*^$]/.test(query) ? " The query is plain text, not a pattern." : "";
  return [
    ...(matches.length > 0 ? lines : [`No match.${hint}`]),
    ...(tooLarge.length > 0 ? [`(${tooLarge.length} too large to search, such as ${tooLarge[0]})`] : []),
  ].join("\n");
}

export async function filePage(texts: ProjectTexts, given: string, first: number): Promise<string> {
  const { path, lines, isFolder } = await texts.read(given);
  if (lines.length === 0) return `${path} is empty.`;
  if (first > lines.length) return `${path} ends at line ${lines.length}.`;
  let page = isFolder ? `${path} is a folder:` : path;
  for (let line = first; line <= lines.length; line++) {
    const text = `\n${isFolder ? "" : `${line}: `}${shortened(lines[line - 1] ?? "", MAX_RESULT_CHARACTERS)}`;
    if (line > first && page.length + text.length > MAX_RESULT_CHARACTERS)
      return `${page}\n(${lines.length} lines in all. For more, call again with line ${line}.)`;
    page += text;
  }
  return page;
}

export function callersPage(callers: Caller[], page: number): string {
  const describe = ({ user, line, text, certain }: Caller): string =>
    `${selectorOf(user)}, line ${line}${certain ? "" : " (a guess)"}: ${excerpt(text, 0)}`;
  return callers.length > 0 ? pageOf(callers, page, describe).join("\n") : "No caller was found.";
}

function pageOf<T>(items: T[], page: number, describe: (item: T) => string): string[] {
  const lines = items.slice((page - 1) * PAGE_LENGTH, page * PAGE_LENGTH).map(describe);
  if (items.length > page * PAGE_LENGTH) return [...lines, `(For more, call again with page ${page + 1}.)`];
  return lines.length > 0 ? lines : [`The last page is ${Math.ceil(items.length / PAGE_LENGTH)}.`];
}

/** The part of a line around an index. */
function excerpt(text: string, index: number): string {
  const start = text.length > MAX_LINE_CHARACTERS ? Math.max(0, index - CHARACTERS_BEFORE_MATCH) : 0;
  return (start > 0 ? "…" : "") + shortened(text.slice(start).trim(), MAX_LINE_CHARACTERS);
}

function shortened(text: string, length: number): string {
  return (text.length > length ? `${text.slice(0, length)}…` : text).replace(/\p{Surrogate}/gu, "");
}
