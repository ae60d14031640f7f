import type { Construct } from "../model/construct.ts";
import { indentAt } from "./lines.ts";
import { docStart } from "./preamble.ts";

/** A line that may open a string and not close it. */
const OPEN_STRING =
  /^(?:[^"'`\\\n]|\\.|"(?:[^"\\\n]|\\.)*"(?!")|'(?:[^'\\\n]|\\.)*'(?!')|`[^`\n]*`|'(?!''))*(?:["`]|'''|\\$)|\[=*\[(?!.*\]=*\])/m;

/**
 * A construct with its doc comment, as a prompt shows it: at the margin, unless that could change a multi-line
 * string. `rewriteConstruct` takes it back either way.
 */
export function shownSource(text: string, construct: Construct): string {
  if (construct.type === "file") return text.trimEnd();
  const start = docStart(text, construct);
  const source = text.slice(start, construct.end);
  const indent = indentAt(text, start);
  const lines = source.split("\n");
  const isRagged = lines.slice(1).some((line) => line !== "" && !line.startsWith(indent));
  const mayHoldString = (line: string): boolean =>
    line.length > 500 || OPEN_STRING.test(line.replace(/""".*?"""/g, ""));
  return isRagged || lines.some(mayHoldString) ? indent + source : source.replaceAll(`\n${indent}`, "\n");
}
