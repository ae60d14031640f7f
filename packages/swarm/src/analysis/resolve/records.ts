// Whether a literal, a pattern or a call gives a record the fields that it has.
import { ALL_BASES, type CallShape, LITERAL } from "../model/facts.ts";
import { callFits, type Parameter } from "../model/signatures.ts";
import type { Use } from "../model/uses.ts";
import type { Evaluator } from "./evaluator.ts";
import type { FileResolution } from "./file-resolution.ts";
import type { ModuleRules } from "./module-rules.ts";
import { altered, type Value } from "./value.ts";

const MAX_BASES_DEEP = 16;

/** A record that a use makes or takes apart. */
export interface RecordUse {
  path: string;
  name: string;
  /** With those of its bases. */
  fields: Parameter[];
  /** How the use does not suit them, as in `needs the field size`. */
  problem: string | undefined;
  /** The problem is only a guess. */
  isLenient?: true;
}

export function recordUseOf(
  file: FileResolution,
  { trail, call }: Use,
  rules: ModuleRules | undefined,
): RecordUse | undefined {
  if (!call) return undefined;
  const { evaluator } = file;
  const step = file.stepOf(trail);
  const isLiteral = step.startsWith(LITERAL);
  const [type, rival] = isLiteral ? file.holdersOf(trail) : file.valuesOf(trail);
  if (!type || rival || type.depth > 0) return undefined;
  // Where a language has no constructors, to call a type is to convert to it.
  if (
    !isLiteral &&
    (!(rules?.constructors || rules?.namesakeConstructors) ||
      type.isInstance ||
      type.kind !== "class" ||
      !takesKeys(evaluator, type))
  )
    return undefined;
  const variant = isLiteral ? step.slice(LITERAL.length) : "";
  const record = variant ? altered(type, { name: `${type.name}.${variant}` }) : type;
  const fields = fieldsOf(evaluator, record, 0);
  const { noun, isLenient } = evaluator.recordOf(record) ?? {};
  return fields && { path: record.path, name: record.name, fields, problem: problemOf(fields, call, noun), isLenient };
}

/** Whether the keys that a type is given name its fields, and not the parameters of a constructor. */
export function takesKeys(evaluator: Evaluator, type: Value): boolean {
  return evaluator.constructorOf(type).length === 0 && evaluator.lineage(type).some((each) => evaluator.recordOf(each));
}

function fieldsOf(evaluator: Evaluator, type: Value, depth: number): Parameter[] | undefined {
  const { fields, plainBases = 0 } = evaluator.recordOf(type) ?? {};
  if (!fields || depth > MAX_BASES_DEEP) return undefined;
  if (plainBases === ALL_BASES) return fields;
  const bases = evaluator.directBases(type);
  const ownBases = bases.flatMap(([base, rival]) => (base && !rival && base.kind !== "outside" ? base : []));
  if (bases.length - ownBases.length > plainBases) return undefined;
  // A field that is declared again keeps its first place.
  const byName = new Map<string, Parameter>();
  for (const base of ownBases.reverse()) {
    const inherited = fieldsOf(evaluator, base, depth + 1);
    if (!inherited) return undefined;
    for (const field of inherited) byName.set(field.name, field);
  }
  for (const field of fields)
    byName.set(field.name, { ...field, optional: field.optional ?? byName.get(field.name)?.optional });
  return [...byName.values()];
}

function problemOf(parameters: Parameter[], call: CallShape, noun = "field"): string | undefined {
  if (callFits({ parameters }, call)) return undefined;
  const { count, keywords = [], spread } = call;
  const positional = parameters.filter(({ by }) => !by || by === "either");
  const given = new Set([...positional.slice(0, count).map(({ name }) => name), ...keywords]);
  const missing = parameters.filter(({ name, optional, by }) => !optional && by !== "keywords" && !given.has(name));
  const stranger = keywords.find(
    (keyword) => !parameters.some(({ name, by }) => name === keyword || by === "keywords"),
  );
  if (stranger) return `has no ${noun} ${stranger}`;
  if (count > positional.length || missing.some(({ name }) => /^\d/.test(name))) {
    return `takes ${positional.length} ${positional.length === 1 ? "value" : "values"}, not ${count}`;
  }
  if (spread || missing.length === 0) return "is given a field twice";
  return `needs the ${missing.length === 1 ? noun : `${noun}s`} ${missing.map(({ name }) => name).join(", ")}`;
}
