// Terms that are made of several others, and the steps that only a value's type can decide.
import { Head, Step } from "../model/facts.ts";
import { newTerm, OUTSIDE, step, type Term, UNKNOWN } from "./scope.ts";

const MAX_PARTS = 16;
const MAX_SIDES = 8;

/** A value that may be any of these, as that of `a ? b : c`. */
export const anyOf = (terms: Term[]): Term => compound(Head.anyOf, Object.entries(terms));
export function unionOf(sides: Term[]): Term {
  if (sides.length < 2) return sides[0] ?? UNKNOWN;
  const isKnown = sides.length <= MAX_SIDES && sides.every((side) => side !== UNKNOWN && side !== OUTSIDE);
  return isKnown ? compound(Head.union, Object.entries(sides)) : UNKNOWN;
}
/** The first of these that leads into the project. */
export const firstOf = (terms: Term[]): Term => compound(Head.firstOf, Object.entries(terms));
/** A type that is written in place, given by where each step from it leads. */
export const inlineType = (steps: [step: string, term: Term][]): Term => compound(Head.inline, steps);

export function functionType(parameters: Term[], result: Term): Term {
  const steps = parameters.map((term, index): [string, Term] => [Step.parameter + index, term]);
  return inlineType([[Step.result, result], ...steps]);
}

export const tupleOf = (items: Term[]): Term => inlineType(items.map((term, index) => [Step.element + index, term]));
export const elementAt = (tuple: Term, index: number): Term => step(tuple, Step.element + index);
export const parameterOf = (callee: Term, index: number): Term => step(callee, Step.parameter + index);
export const documentedAs = (type: Term): Term => step(type, Step.documented);
/** What a method gives, where a collection's method of that name would give an element. */
export const takenBy = (method: Term): Term => step(method.base ?? UNKNOWN, Step.taking + method.step);
/** What a method gives, where a collection's method of that name would give the same elements. */
export const keptBy = (method: Term): Term => step(method.base ?? UNKNOWN, Step.keeping + method.step);

function compound(head: string, all: [string, Term][]): Term {
  const parts = all.filter(([, term]) => term !== UNKNOWN && term !== OUTSIDE).slice(0, MAX_PARTS);
  if (parts.length === 0) return UNKNOWN;
  const length = 1 + Math.max(...parts.map(([, term]) => term.length));
  return newTerm(head, length, undefined, undefined, parts);
}
