// Where an include pastes one file into another, a name may be declared in any file that is taken in, and in several.
// So a name means the same in all of them, and that is decided by the file that includes them all.
import { Head, type Outline, own, TAG, USING } from "../model/facts.ts";
import { Consulted, miss } from "./lookups.ts";
import type { ModuleRules } from "./module-rules.ts";
import { merge, type Value, value } from "./value.ts";

type Found = readonly Value[] | undefined;

/** What a unit asks of the evaluator that it serves. */
interface FileReader {
  outline(path: string): Outline | undefined;
  consult(place: string, way: Consulted): void;
  entryIn(path: string, name: string): Found;
  lineage(type: Value): readonly Value[];
}

export class TranslationUnit {
  #contents: { files: string[]; hasHiddenNames: boolean } | undefined;
  readonly #entries = new Map<string, Found>();
  readonly #scopes = new Map<string, Value[]>();

  constructor(
    private readonly evaluator: FileReader,
    private readonly rules: ModuleRules,
    private readonly home: string,
  ) {}

  /** The file and all that it includes, and whether it also includes one of the project's that we cannot read. */
  contents(): { files: string[]; hasHiddenNames: boolean } {
    if (this.#contents) return this.#contents;
    const files = new Set([this.home]);
    let hasHiddenNames = false;
    for (const path of files) {
      const outline = this.evaluator.outline(path);
      hasHiddenNames ||= !outline;
      this.evaluator.consult(path, Consulted.alias);
      this.evaluator.consult(path, Consulted.missingName);
      for (const [head = ""] of own(outline?.aliases, "*") ?? []) {
        const specifier = head.slice(Head.module.length);
        const included = this.rules.find(specifier, path);
        if (included !== undefined) files.add(included);
        else hasHiddenNames ||= this.rules.includes?.hidesNames(specifier) === true;
      }
    }
    this.#contents = { files: [...files], hasHiddenNames };
    return this.#contents;
  }

  /** All that the files bind to a qualified name. */
  entry(name: string): Found {
    if (this.#entries.has(name)) return this.#entries.get(name);
    const groups = this.contents().files.flatMap((path) => {
      this.evaluator.consult(path, miss(name));
      const found = this.evaluator.entryIn(path, name);
      return found ? [found] : [];
    });
    // A namespace is one, however many files open it.
    const isRepeat = (each: Value, at: number, all: readonly Value[]) =>
      each.kind === "namespace" && all.slice(0, at).some(({ kind, name }) => kind === each.kind && name === each.name);
    const found = groups.length > 0 ? merge([groups.flat().filter((...each) => !isRepeat(...each))]) : undefined;
    this.#entries.set(name, found);
    return found;
  }

  /** A name as it is seen from inside a class or a namespace, or with `isInside` unset from outside. */
  lookUp(scope: string, name: string, isInside: boolean): Found {
    if (name.startsWith(TAG)) return this.entry(name) ?? this.lookUp(scope, name.slice(TAG.length), isInside);
    for (const holder of isInside ? this.scopesAround(scope) : this.#withUsed(scope)) {
      // In its class, the name of a constructor means the class.
      if (holder.kind === "class" && `.${holder.name}`.endsWith(`.${name}`)) return [holder];
      const found = this.entry(holder.name ? `${holder.name}.${name}` : name);
      if (found) return found;
    }
    return undefined;
  }

  /** The classes and namespaces whose names can be used bare in one of them, nearest first. */
  scopesAround(scope: string): Value[] {
    let scopes = this.#scopes.get(scope);
    if (scopes) return scopes;
    const parent = parentOf(scope);
    const outer = scope === "" ? [] : this.scopesAround(parent);
    // The names of its bases and of the namespaces that it uses are looked up from here too, while it is worked out.
    this.#scopes.set(scope, [value("namespace", this.home, scope), ...outer]);
    // A method that is defined out of line may name its class through a `using`.
    const named =
      scope === ""
        ? undefined
        : (this.entry(scope) ?? this.lookUp(parent, scope.slice(scope.lastIndexOf(".") + 1), true));
    const type = named?.find(({ kind, isInstance }) => kind === "class" && !isInstance);
    const around = type && type.name !== scope ? this.scopesAround(parentOf(type.name)) : [];
    scopes = [...(type ? this.evaluator.lineage(type) : this.#withUsed(scope)), ...around, ...outer];
    this.#scopes.set(
      scope,
      scopes.filter(({ kind, depth }) => kind !== "outside" && depth === 0),
    );
    return this.scopesAround(scope);
  }

  #withUsed(namespace: string): Value[] {
    const scopes = [value("namespace", this.home, namespace)];
    for (const { name } of scopes) {
      for (const used of this.entry(name ? `${name}.${USING}` : USING) ?? []) {
        if (used.kind === "namespace" && !scopes.some((other) => other.name === used.name)) scopes.push(used);
      }
    }
    return scopes;
  }
}

function parentOf(scope: string): string {
  return scope.slice(0, Math.max(0, scope.lastIndexOf(".")));
}
