import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import * as z from "zod";
import { namesIn, writeWhole } from "./files.ts";

const MAX_TEXT_LENGTH = 2000;

const discoverySchema = z.object({
  format: z.literal(1),
  id: z.string(),
  text: z.string(),
  /** The one persona that it is for, or null for all. */
  persona: z.string().nullable(),
  task: z.string(),
  created_at: z.number(),
});
export type Discovery = z.infer<typeof discoverySchema>;

/** What a repository's tasks have learned. Each is a file named by its content, so writers need no lock. */
export class Discoveries {
  readonly #folder: string;

  constructor(storeFolder: string, repository: string) {
    this.#folder = join(storeFolder, "discoveries", digest(repository));
  }

  add({ text, persona, task }: Pick<Discovery, "text" | "persona" | "task">): Discovery {
    const id = digest(JSON.stringify([persona, text])).slice(0, 8);
    const kept = wholeCharacters(text.slice(0, MAX_TEXT_LENGTH));
    const discovery: Discovery = { format: 1, id, text: kept, persona, task, created_at: Date.now() / 1000 };
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeWhole(join(this.#folder, `${id}.json`), JSON.stringify(discovery));
    return discovery;
  }

  /** Oldest first. */
  list(): Discovery[] {
    return namesIn(this.#folder)
      .filter((name) => name.endsWith(".json"))
      .flatMap((name) => {
        try {
          return discoverySchema.parse(JSON.parse(readFileSync(join(this.#folder, name), "utf8")));
        } catch {
          return [];
        }
      })
      .sort((a, b) => a.created_at - b.created_at);
  }

  forget(id: string): void {
    if (!namesIn(this.#folder).includes(`${id}.json`)) {
      throw new RemoraError(
        "no_such_discovery",
        `There is no discovery "${id}". \`remora tasks discoveries\` lists them.`,
      );
    }
    rmSync(join(this.#folder, `${id}.json`));
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
