import { type Stats, statSync } from "node:fs";
import { findProject, type Project } from "@remora/config";
import { projectStamp } from "@remora/config/internal";
import { RemoraError } from "@remora/protocol";

/**
 * What a host stands on: its project and its databases. An open database takes writes even after it has been deleted,
 * and the next host of a replaced project opens another one. So a host checks its footing before each request and
 * before it stores what a person wrote, and makes way for a new host once that footing is lost.
 */
export class Footing {
  readonly #root: string;
  readonly #stamp: string;
  readonly #files = new Map<string, Stats | undefined>();
  readonly #onLost: (cause: string) => void;
  #cause: string | undefined;

  constructor(project: Project, onLost: (cause: string) => void) {
    this.#root = project.root;
    this.#stamp = projectStamp(project);
    this.#onLost = onLost;
    this.#files.set(project.root, stat(project.root));
  }

  /** Adds databases, once they are open. */
  include(databases: string[]): void {
    for (const path of databases.flatMap((each) => [each, `${each}-wal`])) this.#files.set(path, stat(path));
  }

  /** `host_displaced` promises that the request was not begun, so a client may send it to the next host. */
  check(code: "host_displaced" | "not_stored"): void {
    if (!this.#cause) {
      this.#cause = this.#findCause();
      if (!this.#cause) return;
      this.#onLost(this.#cause);
    }
    throw new RemoraError(code, `${this.#cause}, so its host is stopping and did not do this. Try again.`);
  }

  #findCause(): string | undefined {
    for (const [path, before] of this.#files) {
      if (before && !isSameFile(before, stat(path))) return `${path} was moved, deleted or replaced`;
    }
    if (projectStamp(findProject(this.#root)) === this.#stamp) return undefined;
    return `The git repository of ${this.#root} was made, removed or replaced`;
  }
}

/** A new folder may get a deleted one's inode. Where the system knows no birth time, Node gives the change time. */
function isSameFile(before: Stats, now: Stats | undefined): boolean {
  return now?.ino === before.ino && (now.birthtimeMs === before.birthtimeMs || now.birthtimeMs === now.ctimeMs);
}

function stat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
