import { readdirSync, statSync } from "node:fs";
import { languageOf } from "../analysis/languages/index.ts";
import { folderOf, joinPath } from "../analysis/model/paths.ts";
import type { Checkout } from "./checkout.ts";

/** As `CurrentSnapshot.mayHide`. `listed` has files that need not be on disk, such as those of a commit. */
export async function mayHide(checkout: Checkout, listed: string[], stem: string, extension: string): Promise<boolean> {
  const folder = folderOf(stem);
  const isFolder = statSync(checkout.absolute(folder), { throwIfNoEntry: false })?.isDirectory();
  const onDisk = (isFolder ? readdirSync(checkout.absolute(folder)) : []).map((name) => joinPath(folder, name));
  if (stem.endsWith("/")) return (await checkout.excluded(onDisk.filter((path) => path.endsWith(extension)))).size > 0;

  const answers = (path: string): boolean =>
    path === stem || path.startsWith(`${stem}.`) || path.startsWith(`${stem}/`);
  const found = [...onDisk, ...listed].filter(answers);
  // `config.test.ts` is no `config`, but `config.json` is, and so is the `config.ios.ts` that a bundler picks.
  const isOther = (path: string): boolean =>
    !languageOf(path) || /^(\/|\.(ios|android|native|web|d)\.)/.test(path.slice(stem.length));
  if (found.some(isOther)) return true;
  return (await checkout.excluded([...found, stem + extension, `${stem}/module${extension}`])).size > 0;
}
