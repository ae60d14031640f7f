import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { decodeUserText, errorMessage, RemoraError } from "@remora/protocol";
import { parse } from "yaml";
import * as z from "zod";
import { BUILT_IN_PERSONAS, type Persona } from "./built-in.ts";

/** The prompt of a persona goes to every request, so a larger one is surely a mistake. */
const MAX_FILE_BYTES = 100_000;
const frontMatterSchema = z.object({ description: z.string().nullish(), model: z.string().nullish() }).nullable();

/** The built-in personas, and a persona for each `NAME.md` in the folders. A later one replaces its namesake. */
export function personaNames(folders: string[] = []): string[] {
  return [...new Set([...BUILT_IN_PERSONAS.map(({ name }) => name), ...personaFiles(folders).keys()])];
}

/** Reads that persona alone, so a broken file harms no other. */
export function loadPersona(name: string, folders: string[] = []): Persona {
  const path = personaFiles(folders).get(name);
  const persona = path ? readPersona(name, path) : BUILT_IN_PERSONAS.find((builtIn) => builtIn.name === name);
  if (persona) return persona;
  const advice = folders[0] ? ` To add it, write ${join(folders[0], `${name}.md`)}.` : "";
  const known = personaNames(folders).join(", ");
  throw new RemoraError("no_such_persona", `There is no persona "${name}". There are: ${known}.${advice}`);
}

function personaFiles(folders: string[]): Map<string, string> {
  const paths = folders
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
    .filter((path) => /^[^.].*\.md$/i.test(basename(path)) && statSync(path, { throwIfNoEntry: false })?.isFile());
  return new Map(paths.map((path) => [basename(path, extname(path)), path]));
}

function readPersona(name: string, path: string): Persona {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
    const text = decodeUserText(readFileSync(path)).trim();
    const [header = "", yaml = ""] = text.match(/^---[ \t]*(\n.*?)??\n---[ \t]*(?:\n|$)/s) ?? [];
    const fields = frontMatterSchema.safeParse(parse(yaml));
    if (!fields.success) throw new Error("its front matter should give `description` and `model` as text");
    const prompt = text.slice(header.length).trim();
    if (prompt === "") throw new Error("it holds no prompt");
    return { name, description: fields.data?.description ?? "", model: fields.data?.model ?? undefined, prompt, path };
  } catch (cause) {
    throw new RemoraError("invalid_persona", `${path} is not a persona: ${errorMessage(cause)}`, { cause });
  }
}
