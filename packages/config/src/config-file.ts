import { readFileSync, statSync } from "node:fs";
import { configSchema, decodeUserText, errorCode, errorMessage } from "@remora/protocol";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import * as z from "zod";

const MAX_FILE_BYTES = 1024 * 1024;

/** One `section.key` of a remora.yaml, not yet validated. */
export interface Setting {
  section: string;
  key: string;
  value: unknown;
  /** `file:line` */
  place: string;
}

export interface ConfigFile {
  settings: Setting[];
  errors: string[];
  warnings: string[];
}

/** The schema of each key, by section. */
export function keySchemas(section: string): Record<string, z.ZodType> | undefined {
  const found = Object.entries(configSchema.shape)
    .find(([name]) => name === section)?.[1]
    .unwrap();
  return found instanceof z.ZodObject ? found.shape : undefined;
}

/** A missing or empty file has no settings. Problems are named by file and line. */
export function readConfigFile(path: string): ConfigFile {
  const file: ConfigFile = { settings: [], errors: [], warnings: [] };
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error("expected a file of at most 1 MiB");
    collectSettings(path, decodeUserText(readFileSync(path)), file);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") file.errors.push(`${path}: ${errorMessage(error)}`);
  }
  return file;
}

function collectSettings(path: string, text: string, file: ConfigFile): void {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): string => `${path}:${lineCounter.linePos(offset).line}`;
  const placeOf = (...keys: string[]): string => {
    const parent = document.getIn(keys.slice(0, -1), true);
    const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1));
    return at(pair && isNode(pair.key) ? pair.key.range?.[0] : 0);
  };
  // Text copied from a web page has these, and YAML would take one for a letter of the key.
  const hardSpace = /^ *(?:\w+:)?\u00a0/m.exec(text);
  if (hardSpace) {
    file.errors.push(`${at(hardSpace.index)}: this line has a no-break space (U+00A0). Replace it with a plain space.`);
    return;
  }
  const [syntaxError] = document.errors;
  if (syntaxError) {
    file.errors.push(`${at(syntaxError.pos[0])}: ${syntaxError.message}`);
    return;
  }
  const sections = entriesOf(document.toJS());
  if (!sections) file.errors.push(`${at()}: expected sections such as "model:", with their keys indented below`);
  for (const [section, body] of sections ?? []) {
    const schemas = keySchemas(section);
    const entries = entriesOf(body);
    if (!schemas) {
      const known = Object.keys(configSchema.shape).join(", ");
      file.warnings.push(`${placeOf(section)}: "${section}" is not a section, and is ignored. There are: ${known}.`);
      continue;
    }
    if (!entries) file.errors.push(`${placeOf(section)}: expected keys indented below "${section}:"`);
    for (const [key, value] of entries ?? []) {
      const place = placeOf(section, key);
      if (Object.hasOwn(schemas, key)) file.settings.push({ section, key, value, place });
      else file.warnings.push(`${place}: ${section} has no key "${key}". It has: ${Object.keys(schemas).join(", ")}.`);
    }
  }
}

function entriesOf(value: unknown): [string, unknown][] | undefined {
  if (value === null || value === undefined) return [];
  return typeof value === "object" && !Array.isArray(value) ? Object.entries(value) : undefined;
}
