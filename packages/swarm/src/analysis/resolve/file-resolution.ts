import { type CallShape, LITERAL, Mark, type References } from "../model/facts.ts";
import type { Use } from "../model/uses.ts";
import type { Evaluator } from "./evaluator.ts";
import { Consulted } from "./lookups.ts";
import type { NameIndex } from "./name-index.ts";
import { chooseAmong } from "./overloads.ts";
import type { Project } from "./project.ts";
import { type Lack, NOTHING, type Value, value } from "./value.ts";

/** A construct that a use reaches. */
export interface Target {
  path: string;
  /** Its qualified name, or `""` for the file. */
  name: string;
  /** False for a method that was matched by name alone, or that several sides of a union have. */
  certain: boolean;
  /** It is one of several overloads that fit. */
  isTied: boolean;
  /** The arguments as this target gets them. */
  call: CallShape | undefined;
  /** The code does not name it: it is the constructor of the class that is called. */
  isImplied: boolean;
}

/** What one file's uses lead to. Each trail is followed when it is first asked for. */
export class FileResolution {
  #values: (readonly Value[] | undefined)[] = [];
  #near: Set<string> | undefined;
  /** By name, the methods that a call on an unknown receiver may mean. */
  readonly #guesses = new Map<string, Value[]>();

  constructor(
    private readonly path: string,
    private readonly references: References,
    readonly evaluator: Evaluator,
    private readonly index: NameIndex,
    private readonly project: Project,
  ) {}

  /** Takes over the trails that an interrupted resolution of the same file has followed to their end. */
  resume(earlier: FileResolution): this {
    this.#values = earlier.#values;
    this.evaluator.modulesFound = earlier.evaluator.modulesFound;
    this.evaluator.hasGivenUp = earlier.evaluator.hasGivenUp;
    return this;
  }

  valuesOf(trail: number): readonly Value[] {
    const base = this.references.bases[trail];
    if (base === undefined) return NOTHING;
    this.#values[trail] ??=
      base < 0
        ? this.evaluator.head(this.path, this.stepOf(trail))
        : this.evaluator.step(this.valuesOf(base), this.stepOf(trail));
    return this.#values[trail];
  }

  /** What the trail is without its last step: the module or the receiver. */
  holdersOf(trail: number): readonly Value[] {
    return this.valuesOf(this.references.bases[trail] ?? -1);
  }

  targetsOf(use: Use): Target[] {
    const targets: Target[] = [];
    if (use.marks & Mark.key || this.stepOf(use.trail).startsWith(LITERAL)) return targets;
    if (use.marks & Mark.defines) {
      const prototypes = this.valuesOf(use.trail).filter((found) => this.evaluator.isPrototype(found));
      this.#linkAll(use, prototypes, false, targets);
      return targets.map((target) => ({ ...target, call: undefined }));
    }
    if (use.call && this.#isOnUnknownReceiver(use)) this.#guess(use, targets);
    this.#linkAll(use, this.evaluator.unwrap(this.valuesOf(use.trail)), false, targets);
    return targets;
  }

  /** Whether a call of a function that can have overloads may mean one that we cannot see. */
  mayHaveMoreOverloads({ trail, call }: Use): boolean {
    const { evaluator } = this;
    const [found] = call ? this.valuesOf(trail) : NOTHING;
    if (found && call && evaluator.rules.addsOverload?.(found, call, this.path)) return true;
    if (found?.kind === "class") {
      const [first] = evaluator.constructorOf(found);
      const name = found.name.slice(found.name.lastIndexOf(".") + 1);
      return Boolean(first && evaluator.signatureOf(first)) && evaluator.mayHide(found, name);
    }
    if (!found || !evaluator.signatureOf(found)) return false;
    return this.holdersOf(trail).some((holder) => evaluator.mayHide(holder, this.stepOf(trail)));
  }

  /** The class that a definition says it is a method of, if no member of it can be hidden from us. */
  classDefinedFor({ marks, trail }: Use): Value | undefined {
    const [type, rival] = marks & Mark.defines ? this.holdersOf(trail) : [];
    return type?.kind === "class" && !rival && !this.evaluator.isDynamic(type) ? type : undefined;
  }

  /** What is missing, if the trail leads nowhere because something that it names is not there. */
  lackOf(trail: number): Lack | undefined {
    const [found, ...others] = this.valuesOf(trail);
    if (others.length > 0 || (found && found.kind !== "outside" && !found.lack)) return undefined;
    const lacks = found?.lack
      ? [found.lack]
      : this.holdersOf(trail).map((holder) => this.evaluator.lackIn(holder, this.stepOf(trail)));
    const [lack] = lacks;
    if (!lacks.every(Boolean) || (found?.kind === "module" && this.project.hasFolderOf(found.path))) return undefined;
    // What is missing from something that is missing itself is no news.
    const isFollowing = lack?.of === "member" && lack.holder.lack && !this.project.hasFolderOf(lack.holder.path);
    return isFollowing ? undefined : lack;
  }

  /** The files whose classes this one can be expected to handle. It takes following every trail. */
  near(): ReadonlySet<string> {
    if (this.#near) return this.#near;
    const near = new Set([this.path]);
    for (let trail = 0; trail < this.references.bases.length; trail++) {
      for (const found of this.valuesOf(trail)) if (found.kind !== "outside") near.add(found.path);
    }
    this.#near = near;
    return near;
  }

  stepOf(trail: number): string {
    return this.references.words[this.references.steps[trail] ?? 0] ?? "";
  }

  #isOnUnknownReceiver({ trail, written }: Use): boolean {
    if ((this.references.bases[trail] ?? -1) < 0 || this.holdersOf(trail).length > 0) return false;
    return !this.project.languages.require(this.path).commonMethods?.has(this.stepOf(trail)) && !written.includes("::");
  }

  #guess(use: Use, targets: Target[]): void {
    const [only, rival] = this.#methodsNear(this.stepOf(use.trail));
    if (only && !rival)
      targets.push({
        path: only.path,
        name: only.name,
        certain: false,
        call: use.call,
        isImplied: false,
        isTied: false,
      });
  }

  #methodsNear(name: string): Value[] {
    const known = this.#guesses.get(name);
    if (known) return known;
    const methods: Value[] = [];
    for (const file of this.near()) {
      if (this.#guesses.size === 0) {
        this.evaluator.consult(file, Consulted.definition);
        this.evaluator.consult(file, Consulted.missingMember);
      }
      for (const method of this.index.methods(file, name)) methods.push(value("method", file, method));
    }
    this.#guesses.set(name, methods);
    return methods;
  }

  #linkAll(use: Use, found: readonly Value[], isImplied: boolean, targets: Target[]): void {
    const { values, isTied } = chooseAmong(found, use.call, this.evaluator);
    for (const each of values) this.#link(use, each, { isImplied, isTied }, targets);
  }

  #link(use: Use, found: Value, { isImplied, isTied }: Pick<Target, "isImplied" | "isTied">, targets: Target[]): void {
    const { kind, path, isInstance, depth, isUnbound } = found;
    if (isInstance || depth > 0 || kind === "outside" || kind === "namespace") return;
    if (kind === "module" && !(use.kind === "import" && this.project.has(path))) return;
    if (kind === "type" && this.evaluator.outline(path)?.itself === found.name) {
      targets.push({ path, name: "", certain: !found.isNarrowable, call: undefined, isImplied: false, isTied: false });
      return;
    }
    // A type and a value may have one name.
    if (kind === "type" && (use.kind === "call" || use.kind === "use")) return;
    if (use.call && kind === "class") this.#linkAll(use, this.evaluator.constructorOf(found), true, targets);
    const call = use.call && isUnbound ? withoutReceiver(use.call) : use.call;
    targets.push({
      path,
      name: kind === "module" ? "" : found.name,
      certain: !found.isNarrowable,
      call,
      isImplied,
      isTied,
    });
  }
}

function withoutReceiver(call: CallShape): CallShape {
  return { ...call, count: Math.max(0, call.count - 1), literals: call.literals?.slice(1) };
}
