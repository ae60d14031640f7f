// Judges a literal, a pattern or a call that gives a record its fields.
import { Mark } from "../model/facts.ts";
import type { Parameter } from "../model/signatures.ts";
import type { Fault } from "./judge-call.ts";
import type { Site } from "./sites.ts";
import type { Suspect } from "./suspect.ts";

export function judgeRecord({ knew }: Suspect, { record, call, marks }: Site): Fault | undefined {
  if (!record?.problem || record.name !== knew.qualifiedName) return undefined;
  const has = (fields: Parameter[], key: string): boolean => fields.some(({ name }) => name === key);
  // A key whose field is gone is reported where it stands. To mend it may well mend the whole.
  if (call?.keywords?.some((key) => has(knew.shape?.parameters ?? [], key) && !has(record.fields, key)))
    return undefined;
  return {
    summary: `${knew.qualifiedName} ${record.problem}`,
    certain: !record.isLenient && !(marks & Mark.guarded),
    target: undefined,
    isLoss: false,
  };
}
