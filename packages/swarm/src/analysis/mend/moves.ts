// Points a file at the new home of what it uses. Each fix is tried first, and kept only if more uses then arrive there.
import { groupBy } from "../identity/likeness.ts";
import type { DraftFile } from "../impact/drafts.ts";
import { ANY_MODULE, SiteFinder } from "../impact/sites.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { baseName, folderOf, stemOf } from "../model/paths.ts";
import type { EditTarget } from "../rewrite/edit.ts";
import type { Binding, MoveRules } from "../rewrite/editing-rules.ts";
import { bindingsOf, lastWord } from "../rewrite/import-bindings.ts";
import { standingOf, withImport } from "../rewrite/imports.ts";
import { escapeRegExp, lineEnd, lineStart, splice } from "../rewrite/lines.ts";
import { type Import, importsIn, respelled, withoutItem, withoutStatement } from "../rewrite/move-import.ts";
import { type Bench, type Broken, isWordAt, type Mended, offsetsIn, trial } from "./bench.ts";

type Moved = Broken & { target: CodeAgent };

/** One imported thing, the statement that has it, and what its module is called now. */
interface Place {
  home: Import;
  binding: Binding;
  specifier: string;
}

/** A file may need several calls, since a fix can shift the places of the others. */
export async function mendMoves(broken: Broken[], bench: Bench): Promise<Mended[]> {
  const moved = broken.flatMap(({ target, ...use }) => {
    if (!target || !use.certain || !use.isLoss || target.path === use.knew.path) return [];
    const isTopLevel = bench.snapshot.agent(target.parentId ?? "")?.type === "file" && target.type !== "method";
    return target.type === "file" || (isTopLevel && target.name === use.knew.name) ? { ...use, target } : [];
  });
  const finder = new SiteFinder(bench.snapshot);
  const mended: Mended[] = [];
  for (const [path, uses] of groupBy(moved, ({ user }) => user.path)) {
    const editing = await bench.editingOf(path);
    if (!editing.moves) continue;
    const mover = new Mover(await bench.view(path), editing, editing.moves, bench, finder);
    const users = await mover.mend(uses);
    if (users.length > 0) mended.push({ file: mover.file, users });
  }
  return mended;
}

class Mover {
  constructor(
    public file: DraftFile,
    private readonly editing: EditTarget["editing"],
    private readonly rules: MoveRules,
    private readonly bench: Bench,
    private readonly finder: SiteFinder,
  ) {}

  /** Imports come first, since most other uses are mended with them. Gives the constructs that it changed. */
  async mend(uses: Moved[]): Promise<CodeAgent[]> {
    const { text } = this.file;
    const offsetOf = offsetsIn(text);
    const statements = importsIn(this.#target());
    const statementOf = (use: Moved) =>
      statements.find(({ span }) => span[0] <= offsetOf(use) && offsetOf(use) < span[1]);
    const users: CodeAgent[] = [];
    for (const [statement, own] of groupBy(uses, statementOf)) {
      const lines = own.map((use) => ({
        ...use,
        code: text.slice(lineStart(text, offsetOf(use)), lineEnd(text, offsetOf(use))),
      }));
      if (statement && (await this.#mendImport(statement, lines))) users.push(...own.map(({ user }) => user));
    }
    if (users.length > 0) return users;

    const places = uses.flatMap((use) => {
      const offset = offsetOf(use);
      if (statementOf(use) || !isWordAt(text, offset, use.target.name)) return [];
      const [qualifier = ""] =
        /(?:[\p{L}\p{N}_$]+(?:\.|::))*$/u.exec(text.slice(Math.max(0, offset - 200), offset)) ?? [];
      return { ...use, offset, qualifier };
    });
    for (const own of groupBy(
      places,
      ({ qualifier, target }) => `${target.path}\0${qualifier || target.id}`,
    ).values()) {
      if (await this.#mendUses(own)) return own.map(({ user }) => user);
    }
    return [];
  }

  async #mendImport({ bindings }: Import, uses: (Moved & { code: string })[]): Promise<boolean> {
    let hasMended = false;
    for (const use of uses) {
      const isFile = use.target.type === "file";
      const named = new RegExp(`(?:^|[ :])${escapeRegExp(use.target.name)}(?: as .*|:.*)?$`);
      const binding = isFile
        ? (bindings.find(({ module }) => use.code.includes(`"${module}"`)) ?? bindings[0])
        : (bindings.find(({ item, module }) => named.test(item || module)) ??
          bindings.find(({ item, local }) => item === "" && local !== "" && use.code.includes(local)));
      const home = importsIn(this.#target()).find((now) =>
        now.bindings.some(({ statement }) => statement === binding?.statement),
      );
      const specifier = binding && (await this.#specifierOf(use.target, binding.module));
      if (!binding || !home || specifier === undefined) continue;
      const place = { home, binding, specifier };
      if (await (isFile ? this.#followFile(use, place) : this.#followName(use, place, uses))) hasMended = true;
    }
    return hasMended;
  }

  /** What the import binds keeps its name, so no use of it has to change. */
  async #followFile({ knew, target }: Moved, { home, binding, specifier }: Place): Promise<boolean> {
    const { text, path } = this.file;
    const { aliasedImport } = this.rules;
    if (aliasedImport) {
      const name = lastWord((binding.item || binding.module).replace(/ as .*/, ""));
      const isModule = name === stemOf(knew.path) && !(binding.item && lastWord(binding.module) === name);
      if (isModule && home.bindings.length === 1 && binding.local !== "")
        return this.#try(splice(text, home.span, aliasedImport(specifier, binding.local)), [target]);
      if (isModule || binding.item === "" || lastWord(binding.module) !== stemOf(knew.path)) return false;
    }
    const code = respelled(text.slice(...home.span), binding.module, specifier);
    const locals = (bindings: Binding[]): string => bindings.map(({ local }) => local).join();
    if (!code || locals(bindingsOf(code, this.editing)) !== locals(home.bindings)) return false;
    const isConfirmed = (await this.finder.moduleOf(specifier, path)) === target.path;
    return this.#try(splice(text, home.span, code), [target], isConfirmed ? 0 : 1);
  }

  async #followName({ knew, target }: Moved, { home, binding, specifier }: Place, uses: Moved[]): Promise<boolean> {
    const { text, path } = this.file;
    const source = await this.finder.moduleOf(binding.module, path);
    // What comes through another module is mended there.
    if (source && source !== knew.path) return false;
    const module = this.rules.nameInModule?.(specifier, target.name) ?? specifier;
    const alone = respelled(binding.statement, binding.module, module);
    const isForAll =
      home.bindings.length === 1 ||
      (uses.every((use) => use.target.path === target.path) &&
        home.bindings.every((other) => other.module === binding.module) &&
        (uses.length >= home.bindings.length || !(await this.bench.snapshot.file(knew.path))));
    if (isForAll) {
      const code = respelled(text.slice(...home.span), binding.module, module) ?? alone;
      return code !== undefined && this.#try(splice(text, home.span, code), [target]);
    }
    const rest = alone && withoutItem(text, home, target.name, alone);
    return rest !== undefined && this.#try(rest, [target]);
  }

  /** Uses of one bare name, or with one qualifier, that all belong in one module. */
  async #mendUses(uses: (Moved & { offset: number; qualifier: string })[]): Promise<boolean> {
    const [use] = uses;
    if (!use || (await this.#isImportedBy(use.target.path))) return false;
    const { target, qualifier } = use;
    const targets = uses.map((each) => each.target);
    const bindings = importsIn(this.#target()).flatMap((each) => each.bindings);
    const old = bindings.find(({ local }) => local === qualifier.replace(/[.:]+$/, ""));
    const specifier = await this.#specifierOf(
      target,
      (old ?? bindings.findLast(({ module }) => module[0] === "."))?.module,
    );
    if (specifier === undefined) return false;
    if (qualifier === "") {
      const statement = this.rules.nameImport?.(specifier, target, this.file.text);
      const text = statement && this.#withImport(this.#target(), statement);
      return text !== undefined && this.#try(text, targets, uses.length + 1);
    }

    const { statement, prefix } = this.rules.moduleImport(specifier, this.file.text) ?? {};
    if (!prefix) return false;
    let { text } = this.file;
    for (const { offset } of uses.toSorted((a, b) => b.offset - a.offset))
      text = splice(text, [offset - qualifier.length, offset], prefix);
    const imported = statement ? this.#withImport(await this.#targetOf(text), statement) : text;
    if (imported === undefined) return false;
    const isUnused = old && this.editing.imports?.isUsed?.(old, imported) === false;
    return this.#try(isUnused ? withoutStatement(await this.#targetOf(imported), old) : imported, targets, uses.length);
  }

  /** An import of such a module would close a cycle. */
  async #isImportedBy(path: string): Promise<boolean> {
    if (path === this.file.path) return true;
    const other = { ...this.#target(), ...(await this.bench.view(path)) };
    for (const { module } of importsIn(other).flatMap(({ bindings }) => bindings)) {
      if ((await this.finder.moduleOf(module, path)) === this.file.path) return true;
    }
    return false;
  }

  #withImport(target: EditTarget, statement: string): string | undefined {
    const [binding] = bindingsOf(statement, this.editing);
    const standing = binding && standingOf(target, binding);
    return binding && standing === "missing"
      ? withImport(target, binding)
      : standing === "present"
        ? target.text
        : undefined;
  }

  async #specifierOf({ path }: CodeAgent, like: string | undefined): Promise<string | undefined> {
    const project = this.bench.snapshot;
    const packageName = (await project.file(path))?.outline.package;
    return this.rules.specifier({ path, packageName, importer: this.file.path, like, project });
  }

  async #try(text: string, targets: CodeAgent[], gain = 1): Promise<boolean> {
    const next = await this.bench.viewOf(this.file.path, text);
    const names = targets.flatMap(({ type, name, path }) =>
      type === "file" ? [ANY_MODULE, stemOf(path), baseName(folderOf(path))] : [name, "default"],
    );
    const ids = new Set(targets.map(({ id }) => id));
    const arrivals = async (file: DraftFile): Promise<number> =>
      (await trial(this.bench.snapshot, [file])(file, names)).filter(({ reaches }) =>
        reaches.some(({ agent, certain }) => certain && ids.has(agent.id)),
      ).length;
    const holds =
      next.parsed.errors <= this.file.parsed.errors && (await arrivals(next)) >= (await arrivals(this.file)) + gain;
    if (holds) this.file = next;
    return holds;
  }

  #target(file = this.file): EditTarget {
    return { ...file, parser: this.bench.parser, editing: this.editing, index: 0 };
  }

  async #targetOf(text: string): Promise<EditTarget> {
    return this.#target(await this.bench.viewOf(this.file.path, text));
  }
}
