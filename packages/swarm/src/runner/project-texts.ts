import { RemoraError } from "@remora/protocol";
import { splitLines } from "../analysis/text/hunks.ts";
import { breathe } from "../breathe.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import { reachablePath } from "../files/reach.ts";
import { readSourceFile, TOO_LARGE } from "../files/source-file.ts";
import type { Workspace } from "../proposals/workspace.ts";

/** The longest that a search keeps the main thread from requests, give or take one file. */
const SLICE_MS = 8;

export interface Match {
  path: string;
  line: number;
  text: string;
  /** Where the query starts in `text`. */
  index: number;
}

interface Needs {
  checkout: Checkout;
  session: Pick<Session, "unsavedTexts">;
  workspace: Pick<Workspace, "texts">;
  signal: AbortSignal;
}

/** The project's files as a turn sees them: its request's edits, over the user's unsaved text, over the disk. */
export class ProjectTexts {
  constructor(private readonly needs: Needs) {}

  /** A file's lines, or the names in a folder. */
  async read(given: string): Promise<{ path: string; lines: string[]; isFolder: boolean }> {
    const { checkout } = this.needs;
    const path = await reachablePath(checkout, given);
    const unsaved = await this.#unsaved();
    const file = unsaved.has(path) ? undefined : readSourceFile(checkout.root, path);
    const text = file?.state === "missing" ? undefined : (unsaved.get(path) ?? file?.text);
    if (text !== undefined) return { path, lines: splitLines(text), isFolder: false };
    if (path !== "" && file?.state === "skipped")
      throw new RemoraError("file_skipped", `${path} cannot be read: ${file.reason}.`);
    const paths = await this.#paths(unsaved);
    const names = under(path, paths).flatMap((each) => /^\/?([^/]+\/?)/.exec(each.slice(path.length))?.[1] ?? []);
    if (names.length > 0) return { path: path || ".", lines: [...new Set(names)], isFolder: true };
    const namesakes = paths.filter((each) => each.endsWith(`/${path.split("/").at(-1)}`)).slice(0, 3);
    const advice = namesakes.length > 0 ? ` Did you mean ${namesakes.join(" or ")}?` : "";
    throw new RemoraError("no_such_file", `There is no file ${given}.${advice}`);
  }

  /** The first `limit` lines that match, in the order of their paths, and the files that were too large to search. */
  async search(pattern: RegExp, within: string, limit: number): Promise<{ matches: Match[]; tooLarge: string[] }> {
    const { checkout, signal } = this.needs;
    const folder = await reachablePath(checkout, within);
    const unsaved = await this.#unsaved();
    const paths = under(folder, await this.#paths(unsaved));
    if (paths.length === 0 && folder !== "")
      throw new RemoraError("no_such_file", `There is no file or folder ${within}.`);
    const found = { matches: [] as Match[], tooLarge: [] as string[] };
    let sliceEnd = performance.now() + SLICE_MS;
    for (const path of paths) {
      if (performance.now() > sliceEnd) {
        await breathe();
        signal.throwIfAborted();
        sliceEnd = performance.now() + SLICE_MS;
      }
      const file = unsaved.has(path) ? undefined : readSourceFile(checkout.root, path);
      if (file?.state === "missing") continue;
      if (file?.state === "skipped" && file.reason === TOO_LARGE) found.tooLarge.push(path);
      const whole = unsaved.get(path) ?? file?.text ?? "";
      for (const [at, text] of pattern.test(whole) ? splitLines(whole).entries() : []) {
        const index = text.search(pattern);
        if (index >= 0 && found.matches.push({ path, line: at + 1, text, index }) >= limit) return found;
      }
    }
    return found;
  }

  async #unsaved(): Promise<Map<string, string>> {
    return new Map([...this.needs.session.unsavedTexts(), ...(await this.needs.workspace.texts())]);
  }

  /** An editor also has ignored files open, and files that git has yet to see. */
  async #paths(unsaved: Map<string, string>): Promise<string[]> {
    const { checkout } = this.needs;
    const paths = new Set(await checkout.files());
    for (const path of unsaved.keys()) {
      if (!paths.has(path) && (await reachablePath(checkout, path).catch(() => undefined)) === path) paths.add(path);
    }
    return [...paths].sort();
  }
}

function under(folder: string, paths: string[]): string[] {
  return paths.filter((path) => folder === "" || path === folder || path.startsWith(`${folder}/`));
}
