// The languages that the user adds in remora.yaml, each from a grammar's .wasm and a tags query.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Config, errorMessage, RemoraError } from "@remora/protocol";
import type { Descriptor } from "../analysis/languages/descriptor.ts";
import { LANGUAGES, readsReferences } from "../analysis/languages/index.ts";
import { Languages } from "../analysis/model/language.ts";
import { decodeText } from "../analysis/text/text-format.ts";
import { currentStamp } from "./source-file.ts";

export type OwnLanguages = Config["swarm"]["languages"];

/** Remora's languages and the user's. An extension whose references Remora reads stays Remora's. */
export function languagesWith(own: OwnLanguages = {}): Languages<Descriptor> {
  const added = Object.entries(own).map(([name, settings]) => describe(name, settings));
  return added.length === 0 ? LANGUAGES : new Languages([...LANGUAGES.all, ...added]);
}

/** What the user should be told of their languages before any file needs one. */
export function ownLanguageNotices(own: OwnLanguages = {}): string[] {
  return Object.entries(own).flatMap(([name, { extensions }]) =>
    extensions
      .map(withoutDot)
      .filter(isTaken)
      .map((ending) => `swarm.languages.${name} does not apply to .${ending} files, which Remora reads in depth.`),
  );
}

function describe(name: string, { extensions, grammar, query }: OwnLanguages[string]): Descriptor {
  const stamps = JSON.stringify([grammar, query].map((path) => [path, currentStamp(path)]));
  return {
    name: `swarm.languages.${name}`,
    // A change to either file has the language's files read again.
    version: createHash("sha1").update(stamps).digest().readUInt32BE(),
    extensions: extensions.map(withoutDot).filter((ending) => !isTaken(ending)),
    grammar: { package: "", file: grammar },
    async rules() {
      const { outlineRules } = await import("../analysis/languages/outline/rules.ts");
      const source = decodeText(readFileSync(query));
      if (!source?.trim()) throw new Error("its query is empty, or is not text");
      return outlineRules(source);
    },
    editing: async () => (await import("../analysis/languages/outline/editing.ts")).anyEditing,
    onLoadFailure(cause) {
      const isOfQuery = cause instanceof Error && /query/i.test(cause.name + cause.message);
      const isOfRead = cause instanceof Error && "path" in cause;
      const file = isOfRead ? "" : ` from ${isOfQuery ? query : grammar}`;
      const message = `swarm.languages.${name} cannot be loaded${file}: ${errorMessage(cause)}. Mend it, and run \`remora stop\``;
      throw new RemoraError("bad_language", message, { cause });
    },
  };
}

function withoutDot(extension: string): string {
  return extension.replace(/^\*?\./, "");
}

function isTaken(extension: string): boolean {
  return readsReferences(`file.${extension}`);
}
