import { appendFileSync, existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { type TaskEvent, taskEventSchema } from "../task.ts";
import type { TaskStore } from "./store.ts";

const FOLLOW_MS = 200;
const entrySchema = z.intersection(taskEventSchema, z.object({ at: z.number() }));
export type LogEntry = z.infer<typeof entrySchema>;

export function appendLog(store: TaskStore, id: string, event: TaskEvent): void {
  // A crash may have left half a line, which must not swallow the first entry of the next run.
  const gap = ["queued", "started", "user"].includes(event.type) ? "\n" : "";
  const line = JSON.stringify({ at: Date.now() / 1000, ...event });
  appendFileSync(store.path(id, "log.jsonl"), `${gap}${line}\n`, { mode: 0o600 });
}

/** With `follow`, it goes on for as long as the task runs. Lines that cannot be read are passed over. */
export async function* readLog(store: TaskStore, id: string, follow: boolean): AsyncGenerator<LogEntry> {
  const path = store.path(id, "log.jsonl");
  let offset = 0;
  for (let isLive = true; isLive; ) {
    isLive = follow && store.holder(id) !== undefined;
    const bytes = existsSync(path) ? await readFrom(path, offset) : Buffer.alloc(0);
    const whole = bytes.lastIndexOf("\n") + 1;
    offset += whole;
    yield* bytes.toString("utf8", 0, whole).split("\n").flatMap(parseEntry);
    if (isLive) await sleep(FOLLOW_MS);
  }
}

async function readFrom(path: string, position: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.alloc(Math.max(0, (await file.stat()).size - position));
    const { bytesRead } = await file.read({ buffer, position });
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

function parseEntry(line: string): LogEntry[] {
  try {
    return [entrySchema.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}
