// A note's versions tell an import whether a text is older than one that it holds, newer, or written apart from it.
// Each is a digest, the first of the note as it was written, and each later one of an edit or of the deletion.
// So clones agree on them with no shared ids, and whatever their clocks say.
import { createHash } from "node:crypto";
import type { AgentState } from "./agent.ts";

/** Oldest first. A note that has not been edited or moved lists none, since its one version follows from the note. */
export function versionsOf(selector: string, note: AgentState["notes"][number]): string[] {
  return note.versions ?? [digest([selector, note.text, note.author, note.updated_at])];
}

/** The versions after an edit, or with a null text after the deletion. */
export function nextVersions(versions: string[], text: string | null): string[] {
  return [...versions, digest([versions.at(-1), text])];
}

function digest(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}
