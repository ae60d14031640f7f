// No TOML library for Node keeps comments, so lines are edited, and the parser checks that only the intended value changed.
import { isDeepStrictEqual } from "node:util";
import { RemoraError } from "@remora/protocol";
import { parse, TomlError } from "smol-toml";
import { appendLines, removeLines } from "./block.ts";
import { SyntaxProblem } from "./text-file.ts";

const MARK = " # added by remora setup";

export function readToml(text: string, path: string[]): unknown {
  try {
    return path.reduce<unknown>(member, parse(text, { integersAsBigInt: "asNeeded" }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new SyntaxProblem(error.line, `${error.message.split("\n")[0]}.`);
  }
}

/** Adds keys to a table, which is made if need be. Each new line is marked. */
export function addToml(text: string, table: string, values: Record<string, string | string[]>): string {
  const lines = (prefix: string): string =>
    Object.entries(values)
      .map(([key, value]) => `${prefix}${key} = ${JSON.stringify(value).replaceAll('","', '", "')}${MARK}`)
      .join("\n");
  const attempts = [
    text.replace(header(table), (line) => `${line}\n${lines("")}`),
    appendLines(text, `[${table}]${MARK}\n${lines("")}`),
    `${lines(`${table}.`)}\n${text}`,
  ];
  const works = (attempt: string): boolean => {
    try {
      const has = ([key, value]: [string, unknown]): boolean =>
        isDeepStrictEqual(readToml(attempt, [...table.split("."), key]), value);
      return Object.entries(values).every(has);
    } catch {
      return false;
    }
  };
  const added = attempts.find(works);
  if (added !== undefined) return added;
  throw new RemoraError(
    "bad_settings",
    `"${table}" is an inline table. Add this to it yourself: ${lines("").replaceAll(MARK, "")}`,
  );
}

/** Removes the marked lines of those keys, and the table's marked header if nothing else has come to stand under it. */
export function removeToml(text: string, table: string, keys: string[]): string {
  let result = text;
  for (const key of keys) {
    const line = `(${table}\\.)?${key} = .*${MARK}`;
    result = result.replace(new RegExp(`\\n${line}$|^${line}\\n`, "m"), "");
  }
  const empty = new RegExp(`^\\[${table}\\]${MARK}$(?=\\s*(\\[|(?![^])))`, "m").exec(result);
  return empty ? removeLines(result, empty.index, empty.index + empty[0].length) : result;
}

/** Removes a table and its subtables, whoever wrote them. */
export function removeTomlTable(text: string, table: string): string {
  const found = new RegExp(`^\\[${table}[\\].].*(\\n+[^[#\\n].*)*`, "m").exec(text);
  return found ? removeTomlTable(removeLines(text, found.index, found.index + found[0].length), table) : text;
}

function header(table: string): RegExp {
  return new RegExp(`^[ \\t]*\\[ *"?${table}"? *\\].*`, "m");
}

function member(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null
    ? Object.entries(value).find(([name]) => name === key)?.[1]
    : undefined;
}
