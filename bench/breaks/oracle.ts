// Asks a project's compiler which errors a mutation adds. The compiler starts only for a verdict that is not cached.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "./cache.ts";
import type { Compiler, CompilerError, Language } from "./language.ts";
import type { Mutation } from "./mutations.ts";

export class Oracle {
  readonly #language: Language;
  readonly #key: string;
  readonly #source: string;
  readonly #copy: string;
  #compiler: Compiler | undefined;

  /** `key` names the project in the cache. The compiler works on a `copy` of `source`. */
  constructor(language: Language, { key, source, copy }: { key: string; source: string; copy: string }) {
    this.#language = language;
    this.#key = key;
    this.#source = source;
    this.#copy = copy;
  }

  async newErrors(mutation: Mutation): Promise<CompilerError[]> {
    const baseline = await this.#verdict("baseline", (compiler) => compiler.errors());
    const errors = await this.#verdict(mutation.id, (compiler) =>
      whileMutated(this.#copy, mutation, () => compiler.errors()),
    );
    return withoutBaseline(errors, baseline, mutation);
  }

  close(): void {
    this.#compiler?.close?.();
  }

  async #verdict(name: string, ask: (compiler: Compiler) => Promise<CompilerError[]>): Promise<CompilerError[]> {
    const file = await cached(`verdicts/${this.#key}/${name}.json`, async (path) => {
      if (!this.#compiler) cpSync(this.#source, this.#copy, { recursive: true });
      this.#compiler ??= await this.#language.compiler(this.#copy);
      writeFileSync(path, JSON.stringify(await ask(this.#compiler)));
    });
    return JSON.parse(readFileSync(file, "utf8"));
  }
}

export function applyMutation(root: string, { path, before, inserted, after }: Mutation): void {
  writeFileSync(join(root, path), before + inserted + after);
}

export async function whileMutated<T>(root: string, mutation: Mutation, work: () => Promise<T>): Promise<T> {
  applyMutation(root, mutation);
  try {
    return await work();
  } finally {
    applyMutation(root, { ...mutation, inserted: mutation.removed });
  }
}

/** Errors are matched by place and code, since an old error's message may quote what the mutation changed. */
function withoutBaseline(errors: CompilerError[], baseline: CompilerError[], mutation: Mutation): CompilerError[] {
  const lines = (text: string): number => text.split("\n").length;
  const [first, growth] = [lines(mutation.before), lines(mutation.inserted) - lines(mutation.removed)];
  const old = baseline.map(({ path, line, code }) => {
    const moved = path === mutation.path && line >= first;
    return `${path}:${moved ? line + growth : line}:${code}`;
  });
  return errors.filter(({ path, line, code }) => {
    const index = old.indexOf(`${path}:${line}:${code}`);
    if (index >= 0) old.splice(index, 1);
    return index < 0;
  });
}
