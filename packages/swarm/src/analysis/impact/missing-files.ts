// A file that we do not read may still be there for the code: it may be ignored, generated or in another language.
import { folderOf, joinPath, stemOf } from "../model/paths.ts";
import type { Lack } from "../resolve/value.ts";
import type { SiteFinder } from "./sites.ts";
import type { CurrentSnapshot } from "./snapshot.ts";

/** Where the file would be that an import names, if no file of any kind can be there. */
export async function missingFileOf(
  { specifier, importer }: Lack & { of: "module" },
  finder: SiteFinder,
  snapshot: CurrentSnapshot,
): Promise<string | undefined> {
  const stem = await finder.placeOf(specifier, importer);
  return stem === undefined || (await snapshot.mayHide(stem, extensionOf(importer))) ? undefined : stem;
}

/** Whether such a file may give a module the name that it lacks: as a submodule, or as another file of its package. */
export async function mayBeSupplied(
  { holder: { path }, name }: Lack & { of: "member" },
  finder: SiteFinder,
  snapshot: CurrentSnapshot,
): Promise<boolean> {
  const rules = await finder.rulesOf(path);
  if (rules?.sharesFolder) return snapshot.mayHide(`${folderOf(path)}/`, extensionOf(path));
  const isPackage = rules?.child && stemOf(path) === snapshot.languages.of(path)?.indexStem;
  return isPackage ? snapshot.mayHide(joinPath(folderOf(path), name), extensionOf(path)) : false;
}

function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf("."));
}
