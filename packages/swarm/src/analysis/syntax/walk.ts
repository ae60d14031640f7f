import { type NodeType, RemoraError } from "@remora/protocol";
import {
  type CallShape,
  type DefinitionKind,
  type EdgeKind,
  Head,
  type Outline,
  type RecordShape,
} from "../model/facts.ts";
import type { Shape } from "../model/signatures.ts";
import { ContractNotes } from "./contract-notes.ts";
import { Narrowings } from "./narrowing.ts";
import {
  definitionNamed,
  head,
  instanceOf,
  OUTSIDE,
  qualify,
  Scope,
  type ScopeKind,
  step,
  type Term,
  UNKNOWN,
} from "./scope.ts";
import { NONE, type Node, type SyntaxTree } from "./syntax-tree.ts";
import { hashNode, type Tokens } from "./tokens.ts";

/** How deep definitions, blocks and calls may lie inside one another. */
const MAX_NESTING = 500;

/** Reads one node and all inside it. For an expression or a type, it returns what that stands for. */
export type Handler = (walk: Walk, node: Node) => Term | undefined;

/** What a walk asks of a language, besides its handlers. */
export interface WalkRules {
  /** Whether other files can reach every name at the top level, or only what `Walk.alias` exports. */
  topLevel: "module" | "function";
  /** Names that need no import. */
  builtins: ReadonlySet<string>;
  /** Matches the paths of test files. */
  testFile: RegExp;
}

/** What a language's rules say about a construct. */
export interface Declaration {
  type: NodeType;
  name: string;
  nameNode: Node;
  /** It spans these siblings, and its head starts at `head`, after any decorators. */
  first: Node;
  last: Node;
  head: Node;
  /** Its signature stops where this starts. */
  body: Node;
  /** Leave it out for what no name refers to, such as an import or a test block. */
  kind?: DefinitionKind;
  /** The qualified name that its own extends, if not that of what surrounds it. */
  owner?: string;
  /** The last part of its qualified name, if not its name. */
  label?: string;
  shape?: Shape;
  isTest?: boolean;
}

export interface Draft extends Required<Omit<Declaration, "kind" | "owner" | "label" | "shape">> {
  index: number;
  qualifiedName: string;
  parent: Draft | undefined;
  children: Draft[];
  shape: Shape | null;
  /** Where it names itself in a call. */
  recursions: Node[];
}

export interface Use {
  from: number;
  term: Term;
  kind: EdgeKind;
  /** The name, and the single word before its dot, if there is one. */
  node: Node;
  qualifier: Node;
  /** In place of a node, for a name in text that the grammar has not read. */
  text?: { start: number; written: string };
  call: CallShape | undefined;
  /** The sum of its `Mark`s. */
  marks: number;
  /** The name that the node stands for, where it is spelled another way, as `user-name` for `userName`. */
  name?: string;
}

/** An outline in the making. */
export class Table {
  readonly definitions = new Map<string, DefinitionKind>();
  readonly types = new Map<string, Term[]>();
  readonly aliases = new Map<string, Term[]>();
  readonly parameters = new Map<string, Term[]>();
  readonly returned = new Map<string, Term[]>();
  readonly records = new Map<string, RecordShape>();
  readonly signatures = new Map<string, NonNullable<Outline["signatures"]>[string]>();
  readonly dynamic = new Set<string>();
  package: string | undefined;
  listed: string[] | undefined;
  readonly opens: string[] = [];
  itself: string | undefined;
}

/** One pass over a tree. A language's handlers drive it, and it gathers the constructs, bindings and uses. */
export class Walk {
  readonly drafts: Draft[] = [];
  readonly uses: Use[] = [];
  readonly outline = new Table();
  readonly local = new Table();
  /** What function bodies define and then return, so that other files can reach it after all. */
  readonly escaping = new Set<string>();
  /** For a callback or an object, the type that its place calls for. */
  readonly expected = new Map<Node, Term>();
  readonly narrowings = new Narrowings();
  readonly contracts = new ContractNotes();
  /** As `References.variables` has them. */
  readonly variables = new Map<string, number>();
  /** Stretches of text whose uses, or just whose imports, are expected to fail at times. */
  readonly guards: { start: number; end: number; onlyImports?: boolean }[] = [];
  readonly inTestFile: boolean;
  scope: Scope;
  current: Draft;
  /** The qualified name that new definitions extend. */
  owner = "";
  /** Where new definitions go. */
  table = this.outline;
  /** What a name that is met now counts as. */
  private kind: EdgeKind = "use";
  private depth = 0;
  private readonly repeats = new Map<string, number>();
  /** By the name that they share, the functions that can have overloads. */
  private readonly families = new Map<string, { node: Node; overload: string }[]>();

  constructor(
    readonly path: string,
    readonly tree: SyntaxTree,
    readonly tokens: Tokens,
    readonly rules: WalkRules,
    /** By symbol. */
    private readonly handlers: (Handler | undefined)[],
    /** The file's, or that of the code embedded in it. */
    readonly extension = path.slice(path.lastIndexOf(".") + 1),
    /** What `findOverloaded` gave after an earlier walk over the same tree. */
    private readonly overloaded?: ReadonlySet<Node>,
  ) {
    this.inTestFile = rules.testFile.test(path);
    this.scope = new Scope(undefined, rules.topLevel);
    const name = path.slice(path.lastIndexOf("/") + 1);
    const file = { name, nameNode: NONE, first: 0, last: 0, head: 0, body: NONE, isTest: this.inTestFile };
    this.current = this.draft({ type: "file", ...file }, "", undefined);
  }

  /** Reads a node, and returns what it stands for. */
  visit(node: Node): Term {
    if (node < 0) return UNKNOWN;
    const handler = this.handlers[this.tree.symbols[node] ?? 0];
    if (handler) return this.run(handler, node);
    this.visitChildren(node);
    return UNKNOWN;
  }

  /** Reads what is inside a node, but for one child. */
  visitChildren(parent: Node, except: Node = NONE): undefined {
    const { symbols, after } = this.tree;
    for (let node = parent + 1, end = this.tree.skip(parent); node < end; ) {
      const handler = this.handlers[symbols[node] ?? 0];
      if (handler && node !== except) this.run(handler, node);
      node = handler || node === except ? (after[node] ?? end) : node + 1;
    }
  }

  /** Reads all of a node but `except`, and returns what one of its children stands for. */
  visitAround(node: Node, child: Node, except: Node = NONE): Term {
    const { tree } = this;
    let term = UNKNOWN;
    for (let at = node + 1, end = tree.skip(node); at < end; at = tree.skip(at)) {
      if (at === child) term = this.visit(at);
      else if (at !== except) this.visit(at);
    }
    return term;
  }

  visitField(node: Node, field: string): Term {
    return this.visit(this.tree.child(node, field));
  }

  /** Reads a node whose names are all of one kind. */
  visitAs(kind: EdgeKind, node: Node): Term {
    const outer = this.kind;
    this.kind = kind;
    const term = this.visit(node);
    this.kind = outer;
    return term;
  }

  /** Reads an annotation, and returns a value of that type. */
  visitType(node: Node): Term {
    return node < 0 ? UNKNOWN : instanceOf(this.visitAs("type", node));
  }

  /** Reads a base class of `derived`. */
  visitBase(derived: string, node: Node): Term {
    const before = this.uses.length;
    const term = this.visitAs("type", node);
    const use = this.uses.slice(before).find((each) => each.term === term);
    if (use) use.kind = "inherit";
    this.addType(derived, term);
    return term;
  }

  /** Reads what is being called. */
  visitCallee(node: Node, call: CallShape): Term {
    const term = this.visit(node);
    this.markCall(term, call);
    return term;
  }

  get inType(): boolean {
    return this.kind === "type";
  }

  /** Makes a call of the latest use, if that is of `callee`. */
  markCall(callee: Term, call: CallShape): void {
    const use = this.uses.at(-1);
    if (use?.term !== callee || use.call) return;
    use.kind = "call";
    use.call = call;
    const { current, tree } = this;
    if (!tree.is(use.node, current.name)) return;
    const isOwn = current.type === "method" ? /^(self|this|Self|cls)$/.test(tree.source(use.qualifier)) : callee.scope;
    if (isOwn) current.recursions.push(use.node);
  }

  /** Marks the latest use, if that is of `term`. */
  mark(term: Term, marks: number): Term {
    const use = this.uses.at(-1);
    if (use?.term === term) use.marks |= marks;
    return term;
  }

  /** Notes that the uses in a node are expected to fail at times. */
  guard(node: Node, onlyImports = false): void {
    this.guards.push({ start: this.tree.start(node), end: this.tree.end(node), onlyImports });
  }

  use(term: Term, node: Node, kind = this.kind, qualifier = NONE): Term {
    if (term !== UNKNOWN && term !== OUTSIDE && node >= 0) {
      this.uses.push({ from: this.current.index, term, kind, node, qualifier, call: undefined, marks: 0 });
    }
    return term;
  }

  useName(node: Node): Term {
    const name = this.tree.source(node);
    return this.narrowings.at(name, this.scope, node) ?? this.use(this.scope.find(name), node);
  }

  /** Uses `object.name`, where the object has been read as `base`. */
  useMember(base: Term, object: Node, name: Node, kind = this.kind): Term {
    const member = this.tree.source(name);
    if (!member) return UNKNOWN;
    return this.use(step(base, member), name, kind, this.tree.isLeaf(object) ? object : NONE);
  }

  /** Runs `read` in a new scope. That of a module or class belongs to the current owner. */
  inScope<T>(kind: ScopeKind, read: () => T): T {
    const { scope, table, kind: useKind } = this;
    this.scope = new Scope(scope, kind, this.owner);
    if (kind === "function") {
      this.table = this.local;
      if (useKind !== "type") this.kind = "use";
    }
    const result = read();
    this.scope = scope;
    this.table = table;
    this.kind = useKind;
    return result;
  }

  /** Adds a construct, and runs `read` inside it. */
  define(declaration: Declaration, read: (qualifiedName: string) => void): Term {
    const { current, owner } = this;
    const key = qualify(declaration.owner ?? owner, declaration.label ?? declaration.name);
    const { overload, parameters = [] } = declaration.shape ?? {};
    const own = this.overloaded?.has(declaration.head) ? `${key}(${overload})` : key;
    const repeat = (this.repeats.get(own) ?? 0) + 1;
    this.repeats.set(own, repeat);
    const qualifiedName = repeat === 1 ? own : `${own}#${repeat}`;
    if (overload !== undefined) append(this.families, key, { node: declaration.head, overload });
    if (declaration.kind) {
      this.table.definitions.set(qualifiedName, declaration.kind);
      if (qualifiedName !== key) this.alias(key, definitionNamed(qualifiedName));
      if (overload !== undefined) {
        // Without their names, so that to rename a parameter leaves the outline equal.
        const unnamed = parameters.map((parameter) => ({
          ...parameter,
          name: parameter.by === "either" ? parameter.name : "",
        }));
        this.table.signatures.set(qualifiedName, { overload, parameters: unnamed });
      }
    }
    this.current = this.draft(declaration, qualifiedName, current);
    this.owner = qualifiedName;
    read(qualifiedName);
    this.current = current;
    this.owner = owner;
    return head(Head.entry + key);
  }

  /** The heads of the functions that turned out to have overloads. Only a second walk can name them so. */
  findOverloaded(): Set<Node> {
    const families = [...this.families.values()].filter((all) => all.some((it) => it.overload !== all[0]?.overload));
    return new Set(families.flat().map(({ node }) => node));
  }

  /** Adds a construct for an import statement. */
  defineImport(node: Node, name: string, read: () => void, first = node): undefined {
    const { owner } = this;
    const declaration = { name, nameNode: NONE, first, last: node, head: node, body: NONE };
    // The label keeps `import json` and `def json` apart.
    this.define({ type: "import", ...declaration, label: `import ${name}` }, () => {
      this.owner = owner;
      read();
    });
  }

  /** Runs `read` inside something that has members but is no construct. */
  inNamespace(qualifiedName: string, read: () => void): Term {
    const { owner } = this;
    const isDefined = this.outline.definitions.has(qualifiedName) || this.local.definitions.has(qualifiedName);
    if (!isDefined) this.table.definitions.set(qualifiedName, "namespace");
    this.owner = qualifiedName;
    read();
    this.owner = owner;
    return definitionNamed(qualifiedName);
  }

  /** Binds a name throughout a scope, to an import or a value. */
  bind(name: string, term: Term, scope = this.scope): void {
    scope.hoist(name, term);
    if (scope.isShared) this.alias(qualify(scope.owner, name), term);
  }

  /** Binds a name to what `define` returned. */
  bindDefinition(name: string, term: Term): void {
    this.scope.hoist(name, term, true);
    this.scope.latest?.delete(name);
  }

  alias(qualifiedName: string, term: Term, table = this.table): void {
    append(table.aliases, qualifiedName, term);
  }

  /** Adds a field that a method sets. Whoever can reach the class can reach the field. */
  addField(owner: string, name: string, term: Term): void {
    this.alias(qualify(owner, name), term, this.outline.definitions.has(owner) ? this.outline : this.local);
  }

  /** Adds a base to a class, or a result to a function. */
  addType(qualifiedName: string, term: Term, table = this.table): void {
    append(table.types, qualifiedName, term);
  }

  /** Notes what the current function returns. */
  noteResult(term: Term): undefined {
    const { qualifiedName, shape } = this.current;
    if (!shape || term === UNKNOWN || term === OUTSIDE) return;
    const inCallback = this.scope.nearest("function").parent?.nearest("function").owner === qualifiedName;
    const table = this.outline.definitions.has(qualifiedName) ? this.outline : this.local;
    if (!inCallback) append(table.returned, qualifiedName, term);
  }

  hash(node: Node): number | undefined {
    return node < 0 ? undefined : hashNode(this.tokens, node);
  }

  /** The shape of a call whose arguments are all given by position. */
  callShape(list: Node, count: number, spread: boolean): CallShape {
    const hash = this.hash(list) ?? 0;
    // With every key from the start, all shapes have one layout in V8.
    return { count, hash, spread: spread || undefined, keywords: undefined, literals: undefined, types: undefined };
  }

  /** Counts a level of nesting around `handler`. Rules that recurse by themselves go through this too. */
  run(handler: Handler, node: Node): Term {
    if (++this.depth > MAX_NESTING) {
      const message = `The code is nested more than ${MAX_NESTING} levels deep. Flatten it, or ignore the file.`;
      throw new RemoraError("too_deep", message);
    }
    const term = handler(this, node);
    this.depth--;
    return term ?? UNKNOWN;
  }

  private draft(declaration: Declaration, qualifiedName: string, parent: Draft | undefined): Draft {
    const { type, name, nameNode, first, last, head, body, shape = null, isTest = false } = declaration;
    const index = this.drafts.length;
    const draft: Draft = {
      index,
      type,
      name,
      qualifiedName,
      nameNode,
      first,
      last,
      head,
      body,
      shape,
      isTest,
      parent,
      children: [],
      recursions: [],
    };
    this.drafts.push(draft);
    parent?.children.push(draft);
    return draft;
  }
}

function append<T>(map: Map<string, T[]>, key: string, term: T): void {
  const terms = map.get(key);
  if (terms) terms.push(term);
  else map.set(key, [term]);
}
