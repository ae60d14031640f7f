import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { replaceFile } from "@remora/config/internal";
import { type ModelConfig, RemoraError } from "@remora/protocol";
import { isMap, isScalar, parseDocument, stringify } from "yaml";

type Key =
  | "backend"
  | "base_url"
  | "api_key"
  | "default_model"
  | "claude_model"
  | "tool_calls"
  | "local_model"
  | "local_command";
export type Settings = Partial<Pick<ModelConfig, Key>>;

/** Writes keys of the `model` section. The rest of the file stays as it is, and so does a link to it. */
export function saveSettings(path: string, settings: Settings): void {
  const holdsKey = settings.api_key !== undefined && !/^(?:EMPTY|\$\{\w+\})$/.test(settings.api_key);
  replaceFile(path, withSettings(path, settings), holdsKey ? 0o600 : undefined);
}

/** The file's bytes with these settings, in its own encoding and line ends. */
export function withSettings(path: string, settings: Settings): Buffer {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const start = bytes.toString("hex", 0, 2);
  const isUtf8 = Buffer.from(bytes.toString()).equals(bytes);
  const encoding = start === "fffe" || start === "feff" ? "utf16le" : isUtf8 ? "utf8" : "latin1";
  const ordered = (buffer: Buffer): Buffer => (start === "feff" ? buffer.swap16() : buffer);
  const original = ordered(bytes).toString(encoding);
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  let text = original.slice(mark.length).replace(/\r\n?/g, "\n");
  for (const [key, value] of Object.entries(settings)) text = withSetting(path, text, key, value);
  return ordered(Buffer.from(mark + text.replaceAll("\n", /\r\n?/.exec(original)?.[0] ?? "\n"), encoding));
}

function withSetting(path: string, text: string, key: string, value: unknown): string {
  const document = parseDocument(text, { merge: true });
  const section = document.get("model", true);
  const isEmpty = (node: unknown): boolean => !node || (isScalar(node) && node.value === null);
  const isUsable = (node: unknown): boolean => isEmpty(node) || isMap(node);
  const problem =
    document.errors[0]?.message.split("\n")[0] ??
    (isUsable(document.contents) && isUsable(section) ? "" : 'expected keys indented below "model:"');
  if (problem)
    throw new RemoraError(
      "config",
      `${path} cannot be edited: ${problem.replace(/:$/, "")}. Mend it, and run this again.`,
    );

  const old = document.toJS() ?? {};
  const wanted = { ...old, model: { ...old.model, [key]: value } };
  const spliced = splice(text, section, key, stringify(value, { lineWidth: 0, blockQuote: false }).trim());
  const check = parseDocument(spliced, { merge: true });
  if (check.errors.length === 0 && isDeepStrictEqual(check.toJS(), wanted)) return spliced;
  // An unusual layout is left to the library, which keeps comments but not all spacing.
  if (isEmpty(document.contents)) return stringify(wanted);
  if (isEmpty(section)) document.set("model", document.createNode({}));
  document.setIn(["model", key], value);
  return document.toString({ lineWidth: 0 });
}

/** The smallest change to the text that sets the key, in a file of the usual layout. */
function splice(text: string, section: unknown, key: string, value: string): string {
  const whole = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  if (!section) return `${whole}model:\n  ${key}: ${value}\n`;
  if (!isMap(section))
    return whole.replace(/^model:(?: +(?:null|~))?(.*\n)/m, (_, rest) => `model:${rest}  ${key}: ${value}\n`);
  const node = section.get(key, true);
  if (isScalar(node) && node.range) return text.slice(0, node.range[0]) + value + text.slice(node.range[1]);
  const [first = 0, last = 0] = section.range ?? [];
  const indent = whole.slice(whole.lastIndexOf("\n", first) + 1, first);
  const end = whole.indexOf("\n", last - 1) + 1;
  return `${whole.slice(0, end)}${indent}${key}: ${value}\n${whole.slice(end)}`;
}
