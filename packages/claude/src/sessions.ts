import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import writeAtomically from "write-file-atomic";
import * as z from "zod";
import { ClaudeError, type ClaudeEvent } from "./events.ts";
import type { ClaudeOptions } from "./run/options.ts";
import { runClaude } from "./run/run.ts";

const sessionSchema = z.object({ format: z.literal(1), session_id: z.string(), cost_usd: z.number() });
type Session = z.infer<typeof sessionSchema>;

export interface SessionKey {
  task: string;
  agent: string;
}

export type SessionOptions = Omit<ClaudeOptions, "prompt"> & {
  /** As a function, it learns whether the agent remembers its earlier turns. */
  prompt: string | ((isContinued: boolean) => string);
};

/** Keeps each agent's conversation on a task going, across turns and restarts. */
export class SessionManager {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Runs the next turn. When Claude Code no longer has the conversation, a new one begins. */
  async *run(key: SessionKey, options: SessionOptions): AsyncGenerator<ClaudeEvent> {
    const stored = this.#read(key);
    const prompt = typeof options.prompt === "string" ? options.prompt : options.prompt(stored !== undefined);
    const resume = stored && { sessionId: stored.session_id, usd: stored.cost_usd };
    let session = stored;
    try {
      for await (const event of runClaude({ ...options, prompt, resume })) {
        if (event.type === "started") {
          session = this.#write(key, { format: 1, session_id: event.sessionId, cost_usd: stored?.cost_usd ?? 0 });
        } else if (event.type === "cost" && session) this.#write(key, { ...session, cost_usd: event.sessionUsd });
        yield event;
      }
    } catch (error) {
      if (!(stored && error instanceof ClaudeError && error.code === "session_not_found")) throw error;
      rmSync(this.#path(key));
      yield* this.run(key, options);
    }
  }

  #read(key: SessionKey): Session | undefined {
    try {
      return sessionSchema.parse(JSON.parse(readFileSync(this.#path(key), "utf8")));
    } catch {
      return undefined;
    }
  }

  #write(key: SessionKey, session: Session): Session {
    const path = this.#path(key);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically.sync(path, JSON.stringify(session), { mode: 0o600 });
    return session;
  }

  #path({ task, agent }: SessionKey): string {
    return join(this.#folder, fileName(task), `${fileName(agent)}.json`);
  }
}

function fileName(key: string): string {
  return createHash("sha256").update(key).digest("hex").slice(0, 24);
}
