import { existsSync } from "node:fs";
import type { CodeReport } from "@remora/protocol/internal";
import type { Candidate, Search } from "../analysis/identity/anchor.ts";
import { report } from "../analysis/impact/report.ts";
import type { Tools } from "../analysis/impact/text-comparison.ts";
import type { FileText, Texts } from "../analysis/impact/text-search.ts";
import type { Checkout } from "../files/checkout.ts";
import { diskTexts } from "../files/revisions.ts";
import { fileTextOf } from "../files/source-file.ts";
import type { TextChange } from "../store/sessions.ts";
import { carry, textOnDisk } from "./own-changes.ts";

/** The checkout as the analyser reads it. A host's index saves listing, searching and parsing it. */
export interface CodeSource extends Tools, Pick<Texts, "narrow"> {
  paths(): Promise<string[]>;
  /** What an index that is whole finds. */
  matching?(search: Search): Candidate[] | undefined;
  /** These files, as they are now, will soon be asked about. */
  expect?(paths: string[]): void;
}

/**
 * What is broken on disk now, and would not be without these changes. Everyone else's are on both sides.
 * `recent` names other files that an index may not have caught up with.
 */
export async function reportOn(
  changes: TextChange[],
  recent: string[],
  checkout: Checkout,
  code: CodeSource,
): Promise<CodeReport> {
  const files = changes.flatMap(({ path, before, after }) => {
    const now = textOnDisk(checkout, path);
    return now === undefined ? [] : { path, now, undone: carry(after, before, now) };
  });
  const undone = new Map(files.map((file) => [file.path, file.undone]));
  const touched = [...undone.keys()];
  const present = recent.filter((path) => existsSync(checkout.absolute(path)));
  const others = [...new Set([...(await code.paths()), ...present])].filter((path) => !undone.has(path));
  const pathsIn = (side: "now" | "undone"): string[] => [
    ...others,
    ...files.flatMap((file) => (file[side] === null ? [] : file.path)),
  ];
  const after: Texts = {
    ...diskTexts(checkout, pathsIn("now")),
    narrow: (words, homes) => code.narrow?.(words, [...homes, ...touched])?.concat(touched, present),
  };
  const before: Texts = {
    rootName: after.rootName,
    paths: pathsIn("undone"),
    read: (paths) => Promise.all(paths.map(readUndone)),
  };
  async function readUndone(path: string): Promise<FileText | undefined> {
    const text = undone.get(path);
    if (text === undefined) return (await after.read([path]))[0];
    return text === null ? undefined : fileTextOf(path, Buffer.from(text));
  }
  return report({ before, after, touched }, code);
}
