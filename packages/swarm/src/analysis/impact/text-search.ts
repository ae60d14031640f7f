import type { Languages } from "../model/language.ts";
import { baseName } from "../model/paths.ts";
import type { ResolvableLanguage } from "../resolve/module-rules.ts";
import { anyWord } from "../text/words.ts";
import type { CurrentSnapshot, Search, Unchecked } from "./snapshot.ts";

/** A file's text, or why it has no agents. One that is skipped for what it says still has its text. */
export type FileText = { text: string; skipped?: undefined } | { text?: string; skipped: string };

/** The files of a git tree or a folder. */
export interface Texts {
  rootName: string;
  paths: string[];
  /** Leave it out where `paths` is all that there is. */
  mayHide?: CurrentSnapshot["mayHide"];
  /** In the same order. Undefined for a file that is not there. */
  read(paths: string[]): Promise<(FileText | undefined)[]>;
  /** The files whose code may use one of these names, if an index knows. It may give too many. */
  narrow?(words: string[], homes: string[]): string[] | undefined;
}

export const REFERENCES_UNREAD = "Remora does not read references in its language";

const FILES_AT_ONCE = 256;
/** A search often takes a few rounds, so this much text is kept for the next. */
const MAX_KEPT_CHARACTERS = 64_000_000;

/** Documents, data, styles and media, none of which calls code. Any other file may. */
const NOT_CODE = new RegExp(
  `\\.(${`md|markdown|rst|txt|adoc|org|tex|pdf|rtf|log|1|json[c5l]?|ya?ml|toml|ini|cfg|conf|env|properties|lock|sum|mod|work
  |xml|csv|tsv|po|pot|mo|snap|map|patch|diff|pem|crt|key|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot
  |mp[34]|wav|ogg|webm|mov|zip|gz|tgz|bz2|xz|tar|jar|whl|wasm|pyc|db|sqlite|bin|dat|typed|in|golden|example`.replace(
    /\s/g,
    "",
  )})$`,
  "i",
);

/** Why a file that can have no edges goes unchecked. Undefined if it is no code at all. */
export function reasonUnread(languages: Languages, path: string, { text }: FileText): string | undefined {
  if (languages.of(path, text)) return REFERENCES_UNREAD;
  const isCode = mayBeCode(path) && text !== undefined && (baseName(path).includes(".") || text.startsWith("#!"));
  return isCode ? "Remora does not read its language" : undefined;
}

export function mayBeCode(path: string): boolean {
  return !baseName(path).startsWith(".") && !NOT_CODE.test(path);
}

/** Finds the files worth parsing by their text alone. */
export class TextSearch {
  /** The files that spell a wanted name, but cannot be parsed. */
  readonly unread: Unchecked[] = [];
  readonly #kept = new Map<string, FileText | undefined>();
  #keptCharacters = 0;

  constructor(
    private readonly texts: Texts,
    private readonly languages: Languages<ResolvableLanguage>,
    private readonly moduleOf: (specifier: string, importer: string) => Promise<string | undefined>,
  ) {}

  async search({ names, modules }: Search): Promise<string[]> {
    // Languages that share their module lookup can use each other's names.
    const kinOf = (path: string): unknown => this.languages.of(path)?.modules;
    const matchers = new Map(
      [...names.map(({ path }) => path), ...modules]
        .map(kinOf)
        .filter((kin, at, all) => kin && all.indexOf(kin) === at)
        .map((kin) => [
          kin,
          matcherOf(
            this.#respelled(
              names.filter(({ path }) => kinOf(path) === kin),
              kin,
            ),
          ),
        ]),
    );
    const matchAny = matcherOf(names);
    const narrowed =
      modules.length === 0
        ? this.texts.narrow?.(
            [...new Set(names.map(({ name }) => name))],
            names.map(({ path }) => path),
          )
        : undefined;
    const paths = [...new Set(narrowed ?? this.texts.paths)].filter((path) =>
      kinOf(path) ? matchers.has(kinOf(path)) : mayBeCode(path),
    );
    const found: string[] = [];
    for (let at = 0; at < paths.length; at += FILES_AT_ONCE) {
      const some = paths.slice(at, at + FILES_AT_ONCE);
      for (const [index, file] of (await this.read(some)).entries()) {
        const path = some[index];
        if (!file || path === undefined) continue;
        const match = matchers.get(kinOf(path));
        const name = (match ?? matchAny)(file.text ?? "");
        const reason = match ? file.skipped : reasonUnread(this.languages, path, file);
        if (reason && name) this.unread.push({ path, reason: `it mentions ${name}, but ${reason}` });
        else if (reason && file.text === undefined) this.unread.push({ path, reason });
        else if (match && !reason && (name || (await this.#importsAny(path, file.text ?? "", modules))))
          found.push(path);
      }
    }
    return found;
  }

  async read(paths: string[]): Promise<(FileText | undefined)[]> {
    const unknown = paths.filter((path) => !this.#kept.has(path));
    const read = unknown.length > 0 ? await this.texts.read(unknown) : [];
    const fresh = new Map(unknown.map((path, index) => [path, read[index]]));
    for (const [path, file] of fresh) {
      this.#keptCharacters += file?.text?.length ?? 0;
      if (this.#keptCharacters < MAX_KEPT_CHARACTERS) this.#kept.set(path, file);
    }
    return paths.map((path) => fresh.get(path) ?? this.#kept.get(path));
  }

  /** The names, in each way that the languages with one module lookup spell them. */
  #respelled(names: Search["names"], modules: unknown): Search["names"] {
    const kin = this.languages.all.filter((language) => language.modules === modules);
    return names.flatMap((wanted) => [
      wanted,
      ...kin.flatMap(({ otherSpellings }) => otherSpellings?.(wanted.name) ?? []).map((name) => ({ ...wanted, name })),
    ]);
  }

  async #importsAny(path: string, text: string, modules: string[]): Promise<boolean> {
    const pattern = modules.length > 0 && this.languages.of(path)?.quotedImport;
    for (const [, specifier = ""] of pattern ? text.matchAll(pattern) : []) {
      if (modules.includes((await this.moduleOf(specifier, path)) ?? "")) return true;
    }
    return false;
  }
}

/** Gives one of the names that a text spells, if any. */
function matcherOf(names: Search["names"]): (text: string) => string | undefined {
  const plain = anyWord(new Set(names.flatMap(({ name, beside }) => (beside ? [] : name))));
  const pairs = names.flatMap(({ name, beside }) =>
    beside ? { name, words: [anyWord([beside]), anyWord([name])] } : [],
  );
  return (text) => plain.exec(text)?.[0] ?? pairs.find(({ words }) => words.every((word) => word.test(text)))?.name;
}
