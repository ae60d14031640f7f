// A file in no language joins the index only when it is used. These let in the ones that shared notes depend on.
import { areAkin, STILL_ALIKE } from "../analysis/identity/anchor.ts";
import { languageOf } from "../analysis/languages/index.ts";
import { baseName } from "../analysis/model/paths.ts";
import { similarity } from "../analysis/model/similarity.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { NOTES_FOLDER } from "../files/note-folder.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Store } from "../store/store.ts";

const MAX_FILES_READ = 300;

export interface NoteParts {
  store: Store;
  checkout: Checkout;
  indexer: Indexer;
  parser: SourceParser;
}

/** Resolves once the index has all that is needed to place every shared note. */
export async function openNotedFiles(parts: NoteParts): Promise<void> {
  const { store, checkout, indexer } = parts;
  const anchors = store.sharedNotes.folder.read().notes.map(({ anchor }) => anchor);
  if (anchors.length === 0) return;
  await indexer.openUnused(anchors.map(({ path }) => path));
  const lost = anchors.filter(({ path, qualifiedName }) => qualifiedName === "" && !checkout.has(path));
  await openLookalikes(
    parts,
    lost.flatMap(({ path, code }) => (code ? { path, sketch: code.sketch } : [])),
  );
  await indexer.idle();
}

/** Opens the files that these whole files could be taken for. Those with the same name are read first. */
export async function openLookalikes(
  { checkout, indexer, parser }: NoteParts,
  files: { path: string; sketch: string }[],
): Promise<void> {
  const plain = files.filter(({ path }) => !languageOf(path));
  if (plain.length === 0) return;
  const names = new Set(plain.map(({ path }) => baseName(path)));
  const kin = (await indexer.listing())
    .filter((path) => !languageOf(path) && !path.startsWith(`${NOTES_FOLDER}/`))
    .filter((path) => plain.some((file) => areAkin(file.path, path)))
    .sort((a, b) => Number(names.has(baseName(b))) - Number(names.has(baseName(a))));
  const alike: string[] = [];
  for (const path of kin.slice(0, MAX_FILES_READ)) {
    const file = readSourceFile(checkout.root, path);
    const [whole] = file.state === "read" ? (await parser.parse(path, file.text)).constructs : [];
    if (whole && plain.some(({ sketch }) => similarity(sketch, whole.sketch) >= STILL_ALIKE)) alike.push(path);
  }
  await indexer.openUnused(alike);
}
