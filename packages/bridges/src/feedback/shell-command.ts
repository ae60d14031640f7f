// Reads a shell command just far enough to say which files it spells, and whether it could change any.
import { isAbsolute, join } from "node:path";

const MAX_MENTIONS = 200;

/** Commands that change no source. What changes while one of them runs is somebody else's doing. */
const READERS = [
  /^(cd|pwd|ls|cat|head|tail|nl|wc|grep|rg|cut|tr|diff|stat|file|tree|which|echo|printf|sleep|date|true|false|jq)( |$)/,
  /^(sed -n|find|sort|uniq$)/,
  /^git (status|diff|log|show|blame|grep|ls-files|rev-parse|add|fetch|push)( |$)/,
  /^((npm|pnpm|yarn|bun) (run )?test|(python3? -m |uv run )?(pytest|unittest|mypy)|(cargo|go) (test|build|check|vet))( |$)/,
];
/** These put work that already exists into the files, or aside. Whoever runs them does not write it. */
const MOVES_WORK = /\bgit (stash|pull|merge|rebase|cherry-pick|switch|commit)(?![\w-])[^;&|\n<>$`]*/g;
/** What makes one of those write after all: a redirection to a file, a command within it, or an option. */
const WRITING =
  />(?!&|\s*\/dev\/null)|\$\(|`|<\(| -(i|o|u|exec\w*|ok\w*|delete|fprint\w*|-in-place|-output|-update|-fix)\b/;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/g;

export function mayWrite(command: string): boolean {
  // A quoted text is no syntax, unless it holds a command.
  const bare = command
    .replace(QUOTED, (quoted) => (/^".*(\$\(|`)/s.test(quoted) ? "$(" : "_"))
    .replace(MOVES_WORK, "true ");
  const parts = bare
    .replace(/\d?>&\d/g, "")
    .split(/[;&|\n]+/)
    .map((part) => part.trim())
    .filter(Boolean);
  return WRITING.test(bare) || !parts.every((part) => READERS.some((reader) => reader.test(part)));
}

/** The words that could be files, from `folder` and from each folder that the command changes to. */
export function mentionsOf(command: string, folder = "."): string[] {
  const quoted = (command.match(QUOTED) ?? []).map((text) => text.slice(1, -1));
  const words = [...command.split(/[\s'"`;&|<>()=,:]+/), ...quoted].filter((word) =>
    /^[^\0\n]{1,255}\.\w+$/.test(word),
  );
  const from = (start: string, path: string): string => (isAbsolute(path) ? path : join(start, path));
  const entered = [...command.matchAll(/\bcd +(?:'([^'\0]+)'|"([^"\0]+)"|([^\s;&|)\0]+))/g)];
  const folders = [folder, ...entered.slice(0, 10).map((match) => from(folder, match.slice(1).join("")))];
  const paths = words.slice(0, MAX_MENTIONS).flatMap((word) => folders.map((each) => from(each, word)));
  return [...new Set(paths)].slice(0, MAX_MENTIONS);
}
