import { LANGUAGES } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { Head } from "../analysis/model/facts.ts";
import { folderOf } from "../analysis/model/paths.ts";
import type { Database } from "./database.ts";
import type { Neighbour } from "./edge-table.ts";
import type { FileTable } from "./file-table.ts";

/** What a method overrides or implements, and what overrides or implements it. */
export interface Relatives {
  declarations: Neighbour[];
  implementations: Neighbour[];
}

interface Namesake extends Neighbour {
  /** The type of its parent: `interface` for an interface's method. */
  parentType: string;
}

/** Among more methods of one name than this, only the first are looked at. */
const MAX_NAMESAKES = 200;

const METHOD =
  "methods.id, files.path, methods.qualifiedName, methods.signature, methods.isTest, methods.nameLine AS line";
/** As `hasSameParameters` has it. True for a method that cannot have overloads. */
const SAME_PARAMETERS = `(@shape ->> 'overload' IS NULL OR @shape ->> 'overload' = methods.shape ->> 'overload' OR (
  json_array_length(@shape, '$.parameters') = json_array_length(methods.shape, '$.parameters') AND NOT EXISTS (
    SELECT 1 FROM json_each(@shape, '$.parameters')
    WHERE value ->> 'type' != methods.shape -> 'parameters' -> key ->> 'type')))`;
const BELOW = `WITH RECURSIVE kin(id) AS (SELECT value FROM json_each(@types)
  UNION SELECT fromId FROM kin JOIN edges ON toId = kin.id AND kind = 'inherit')`;
/** `Type.name`, perhaps with a `#2` or an overload's brackets after it. The index leads straight to those. */
const IS_MEMBER_NAME =
  "methods.qualifiedName BETWEEN types.qualifiedName || '.' || @name AND types.qualifiedName || '.' || @name || ')'";
/** A method in a block, as in Rust, is not named after the block. The index still passes over most rows unread. */
const HOLDS_NAME = "instr(methods.qualifiedName, @name)";
const HEIRS = "SELECT fromId FROM edges WHERE toId = @id AND kind = 'inherit'";
const BASES = `SELECT toId FROM edges
  WHERE fileId = (SELECT fileId FROM agents WHERE id = @id) AND fromId = @id AND kind = 'inherit'`;

/** Reads overrides and implementations off the reference graph. */
export class ContractTable {
  constructor(
    private readonly db: Database,
    private readonly files: FileTable,
  ) {}

  /** The files of these types, and of all that are below them. */
  filesBelow(types: string[]): string[] {
    const sql = `${BELOW} SELECT DISTINCT path FROM kin JOIN agents USING (id) JOIN files ON files.id = fileId`;
    return this.db.column(sql, { types: JSON.stringify(types) });
  }

  /** Call it for each file that is stored. The index that guessing needs is a cost that most projects can do without. */
  prepareFor(path: string): void {
    const rules = LANGUAGES.of(path)?.contracts;
    if (rules?.boundBy !== "use" && !rules?.tablesAreTypes) return;
    this.db.run("CREATE INDEX IF NOT EXISTS methods_by_name ON agents (name) WHERE type = 'method'");
  }

  /** At most `limit` of each kind. */
  relativesOf(method: CodeAgent, limit: number): Relatives {
    const rules = LANGUAGES.of(method.path)?.contracts;
    if (method.type !== "method" || rules?.exempt?.test(method.name)) return { declarations: [], implementations: [] };
    if (rules?.boundBy === "use") return this.#guess(method, limit, (own, other) => this.#fitsInterface(own, other));
    if (rules?.tablesAreTypes) return this.#guess(method, limit, (own, other) => this.#hasMetatable(own, other));
    const among = (types: string[]): Neighbour[] => this.#namesakesIn(types, method, limit);
    return {
      declarations: among(this.#kinOf(method.parentId, BASES)),
      implementations: among(this.#kinOf(method.parentId, HEIRS)),
    };
  }

  /** The types that `step` leads to from this one, in any number of steps. Most types have none, so that costs one look. */
  #kinOf(type: string | null, step: string): string[] {
    const kin = new Set([type]);
    for (const id of kin) for (const next of this.db.column<string>(step, { id })) kin.add(next);
    return [...kin].slice(1).filter((id) => id !== null);
  }

  #namesakesIn(types: string[], { name, shape, path }: CodeAgent, limit: number): Neighbour[] {
    if (types.length === 0) return [];
    const isNamed = LANGUAGES.of(path)?.contracts?.boundBy === "block" ? HOLDS_NAME : IS_MEMBER_NAME;
    return this.db.all<Neighbour>(
      `SELECT ${METHOD}, 1 AS certain FROM json_each(@types) AS kin CROSS JOIN agents AS types ON types.id = kin.value
       CROSS JOIN agents AS methods INDEXED BY agents_by_file ON methods.fileId = types.fileId AND ${isNamed}
       CROSS JOIN files ON files.id = methods.fileId
       WHERE methods.parentId = types.id AND methods.name = @name AND methods.orphaned IS NULL AND ${SAME_PARAMETERS}
       ORDER BY methods.isTest, files.path, line LIMIT +@limit`,
      { types: JSON.stringify(types), name, shape: JSON.stringify(shape), limit },
    );
  }

  /** Where no edge leads from a type to its base, the relatives are guessed among the methods of the same name. */
  #guess(method: CodeAgent, limit: number, isBelow: (lower: Namesake, upper: Namesake) => boolean): Relatives {
    const namesakes = this.db
      .all<Namesake>(
        `SELECT ${METHOD}, 0 AS certain, parents.type AS parentType FROM agents AS methods
         JOIN files ON files.id = methods.fileId JOIN agents AS parents ON parents.id = methods.parentId
         WHERE methods.type = 'method' AND methods.name = @name AND methods.orphaned IS NULL
         ORDER BY methods.id != @id, parentType != 'interface', methods.isTest, files.path, line LIMIT ${MAX_NAMESAKES}`,
        { name: method.name, id: method.id },
      )
      .filter(({ path }) => LANGUAGES.of(path) === LANGUAGES.of(method.path));
    const [own, ...others] = namesakes;
    if (own?.id !== method.id) return { declarations: [], implementations: [] };
    return {
      declarations: others.filter((other) => isBelow(own, other)).slice(0, limit),
      implementations: others.filter((other) => isBelow(other, own)).slice(0, limit),
    };
  }

  /** Whether one method's type has each method that the other's interface lists, with as many parameters. */
  #fitsInterface(lower: Namesake, upper: Namesake): boolean {
    if (upper.parentType !== "interface" || lower.parentType === "interface") return false;
    const offered = new Set(this.#methodsBeside(lower));
    return this.#methodsBeside(upper).every((method) => offered.has(method));
  }

  #methodsBeside(method: Namesake): string[] {
    return this.db.column(
      `SELECT name || ' ' || coalesce(json_array_length(shape, '$.parameters'), 0) FROM files CROSS JOIN agents ON fileId = files.id
       WHERE folder = @folder AND qualifiedName > @type || '.' AND qualifiedName < @type || '/' AND orphaned IS NULL`,
      { folder: folderOf(method.path), type: typeOf(method) },
    );
  }

  /** Whether one method's table indexes the other's, or a module while its file requires the other's. */
  #hasMetatable(lower: Namesake, upper: Namesake): boolean {
    const types = this.files.parsedOutline(lower.path)?.types ?? {};
    const heads = Object.hasOwn(types, typeOf(lower))
      ? (types[typeOf(lower)] ?? []).flatMap(([head]) => head ?? [])
      : [];
    if (lower.path === upper.path) return typeOf(lower) !== typeOf(upper) && heads.includes(Head.entry + typeOf(upper));
    const sql = `SELECT 1 FROM edges JOIN agents ON agents.id = toId WHERE kind = 'import'
      AND edges.fileId = (SELECT fileId FROM agents WHERE id = @lower)
      AND agents.fileId = (SELECT fileId FROM agents WHERE id = @upper) AND @module || written IN (SELECT value FROM json_each(@heads))`;
    const params = { lower: lower.id, upper: upper.id, module: Head.module, heads: JSON.stringify(heads) };
    return this.db.value(sql, params) !== undefined;
  }
}

function typeOf({ qualifiedName }: Neighbour): string {
  return qualifiedName.slice(0, qualifiedName.lastIndexOf("."));
}
