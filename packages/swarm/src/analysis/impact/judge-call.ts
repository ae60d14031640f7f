// Judges a use that still leads to a construct, whose signature may have changed.
import type { CodeAgent } from "../model/code-agent.ts";
import { type CallShape, Mark } from "../model/facts.ts";
import { isExactCall } from "../model/overloads.ts";
import { callFits, isBreaking, type Parameter, type Shape } from "../model/signatures.ts";
import { wordsOf } from "../text/words.ts";
import type { Site } from "./sites.ts";
import type { CurrentSnapshot } from "./snapshot.ts";
import type { Known, Suspect } from "./suspect.ts";

export interface Fault {
  summary: string;
  /** False for a guess, such as that a call which still fits its parameters is upset by their new types. */
  certain: boolean;
  /** What the use leads to now, if anything. */
  target: CodeAgent | undefined;
  /** The name leads nowhere. Otherwise it is the signature that does not suit. */
  isLoss: boolean;
  /** It only follows from another break, and is mended with that one. */
  isEcho?: boolean;
  /** It is a guess only because the code may not be compiled, so its `rename` is right all the same. */
  isSafeToMend?: boolean;
  /** Set where the use spells a name that was only renamed. To write `text` over `from` mends it. */
  rename?: { from: string; to: string; text: string };
}

/** One use of a function, with that function as its user knew it and as it is. */
interface Case {
  suspect: Suspect;
  user: CodeAgent;
  /** Undefined where the function is passed as a value. */
  call: CallShape | undefined;
  isGuess: boolean;
  /** The code expects it to fail, or the function may not have the parameters that we see. */
  isDoubtful: boolean;
  /** The language lets a call pass any number of arguments. */
  isLenient: boolean;
  /** One of its arguments may stand for several. */
  mayExpand: boolean;
  /** The method that its user knew is gone, and another of that name is reached. */
  isInherited: boolean;
  before: Shape;
  after: Shape;
}

/** Why a call that does not fit is still not reported. */
const EXCUSES_FOR_MISFITS: Record<string, (it: Case) => boolean> = {
  "its user's calls did not fit before either": ({ suspect, call, before }) =>
    suspect.calls.some((old) => !callFits(before, old)) && !!call && !callFits(before, call),
  "it may be another method of that name, and this change did not break it": ({ isGuess, call, before }) =>
    isGuess && !!call && !callFits(before, call),
  "it is written so on purpose, for all that we know": ({ isDoubtful, call, before }) =>
    isDoubtful && !!call && !callFits(before, call),
  "it was written for another overload, whose suspect says what has happened": ({ suspect, user, call, before }) =>
    before.overload !== undefined &&
    user.ownHash === suspect.userHash &&
    suspect.calls.length > 0 &&
    !suspect.calls.some(({ hash }) => hash === call?.hash),
  "it is a new call, in which a macro may give the arguments that seem to be missing": ({
    mayExpand,
    call,
    before,
    after,
  }) => mayExpand && !!call && !callFits(before, call) && callFits(after, { ...call, spread: true }),
  "it calls what a property gives": ({ before, after }) => isProperty(before) && isProperty(after),
  "it is a new call, and its language lets it leave arguments out": ({ isLenient, suspect, call, before, after }) =>
    isLenient &&
    !!call &&
    suspect.calls.length === 0 &&
    !callFits(before, call) &&
    call.count < after.parameters.length,
};

/** Why a use that fits a new signature needs no look. */
const EXCUSES_FOR_FITS: Record<string, (it: Case) => boolean> = {
  "no call can be upset by the change": ({ before, after }) => !isBreaking(before, after),
  "it may be another method of that name": ({ isGuess }) => isGuess,
  "an override is gone, and the method that it overrode takes its calls": ({ isInherited }) => isInherited,
  "it is passed as a callback, which is given its arguments by position": ({ call, before, after }) =>
    !call && !isBreaking(byPosition(before), byPosition(after)),
  "it does not rely on what changed": ({ call, before, after }) => !!call && isUnaffected(call, before, after),
  "an overload that it fitted still gives all that it relies on": ({ call, before, after }) =>
    Boolean(before.overloads ?? after.overloads) &&
    (before.overloads ?? [before]).some((old) =>
      (after.overloads ?? [after]).some((now) =>
        call
          ? callFits(old, call) && callFits(now, call) && (!isBreaking(old, now) || isUnaffected(call, old, now))
          : !isBreaking(old, now),
      ),
    ),
  "it gives an overload just the types that this now declares": ({ call, before, after }) =>
    !!call &&
    after.overload !== undefined &&
    isExactCall(after, call) &&
    !isBreaking({ ...before, parameters: after.parameters }, after),
  "its user changed together with the function": ({ suspect }) => suspect.isAccompanied,
  "it was written for the new signature": ({ suspect, call, before }) =>
    !!call && (!callFits(before, call) || !suspect.calls.some(({ hash }) => hash === call.hash)),
  "the change is dealt with outside the arguments, and its user has been edited since": (it) =>
    it.user.ownHash !== (it.suspect.userHash ?? it.user.ownHash) && !showsInArguments(it),
};

export function judgeCall(suspect: Suspect, site: Site, snapshot: CurrentSnapshot): Fault | undefined {
  const { knew } = suspect;
  const functions = site.reaches.flatMap(({ agent, ...how }) =>
    agent.shape ? { agent, shape: agent.shape, ...how } : [],
  );
  const reached = functions.find(({ agent }) => agent.id === snapshot.agent(knew.id)?.id) ?? functions[0];
  if (!reached || !knew.shape || site.kind === "import" || site.kind === "type") return undefined;
  const { agent: target, shape: after, call, certain } = reached;
  // A function that is kept in a class may be given the receiver too, and one that is kept in a field is not.
  const mayGetReceiver =
    (site.isOnInstance || reached.isImplied) && target.type === "function" && call && !callFits(knew.shape, call);
  const isDoubtful = Boolean(
    site.marks & Mark.guarded || after.isWrapped || mayGetReceiver || site.mayHaveMoreOverloads,
  );
  const isLenient =
    Boolean(site.marks & Mark.lenient) ||
    [target, site.user].some(({ path }) => {
      const when = snapshot.languages.of(path)?.takesAnyArguments;
      const isUntyped = after.parameters.length > 0 && after.parameters.every(({ type }) => type === undefined);
      return when === "always" || (when === "untyped" && isUntyped);
    });
  const it: Case = {
    suspect,
    user: site.user,
    call,
    isGuess: !certain,
    isDoubtful,
    isLenient,
    mayExpand: Boolean(site.marks & Mark.expands),
    isInherited: target.type === "method" && target.name === knew.name && !snapshot.agent(knew.id),
    before: knew.shape,
    after,
  };
  const isExcused = (excuses: typeof EXCUSES_FOR_FITS) => Object.values(excuses).some((holds) => holds(it));
  const change = after.overloads
    ? `the overloads of ${target.name} have changed`
    : `${knew.signature} is now ${target.signature}`;

  // With one definition for each platform, a call need fit only one.
  if (functions.every((each) => each.call && !callFits(each.shape, each.call))) {
    if (isExcused(EXCUSES_FOR_MISFITS)) return undefined;
    const misfit = isBreaking(knew.shape, after) ? change : `the call does not fit ${target.signature}`;
    const isOneOfMany = after.overload !== undefined && functions.length > 1 && !isBreaking(knew.shape, after);
    const summary = after.overloads || isOneOfMany ? `the call fits no overload of ${target.name}` : misfit;
    // In a lenient language, only a function that has changed under its caller makes a misfit a mistake for sure.
    const mayIgnoreTypes = isLenient || snapshot.languages.of(target.path)?.typesAreHints;
    const mayRun =
      mayIgnoreTypes && functions.some((each) => each.call && callFits(each.shape, { ...each.call, literals: "" }));
    const isSure =
      certain && !isDoubtful && !mayRun && !((isLenient || after.isPlaceholder) && call && !callFits(knew.shape, call));
    return { summary, certain: isSure, target, isLoss: false };
  }
  if (isExcused(EXCUSES_FOR_FITS) || onlyRenamesTypes(knew, target, snapshot)) return undefined;
  return { summary: change, certain: false, target, isLoss: false };
}

function isProperty({ manner = "" }: Shape): boolean {
  return /\b(property|get|set)\b/.test(manner);
}

function byPosition(shape: Shape): Shape {
  const parameters = shape.parameters.map((each) => (each.by === "either" ? { ...each, by: undefined } : each));
  return { ...shape, parameters };
}

function showsInArguments({ call, before, after }: Case): boolean {
  return call !== undefined && isBreaking(before, { ...before, parameters: after.parameters });
}

function onlyRenamesTypes(knew: Known, target: CodeAgent, snapshot: CurrentSnapshot): boolean {
  const [before, after] = [wordsOf(knew.signature), wordsOf(target.signature)];
  if (knew.signature === target.signature || before.length !== after.length) return false;
  return before.every((word, at) => word === after[at] || snapshot.newNamesOf(word).includes(after[at] ?? ""));
}

/** Whether all that changed is what this call does not rely on: a parameter it leaves out, or a name it never spells. */
function isUnaffected({ count, keywords = [], spread }: CallShape, before: Shape, after: Shape): boolean {
  const inOrder = ({ parameters }: Shape): Parameter[] => parameters.filter(({ by }) => !by || by === "either");
  if (spread || count > inOrder(before).length) return false;
  const [olds, news] = [before, after].map((shape) => new Set(shape.parameters.map(({ name }) => name)));
  const hasMoved = ({ name }: Parameter, index: number): boolean => {
    const now = inOrder(after)[index]?.name ?? "";
    return index < count && now !== name && Boolean(news?.has(name) || olds?.has(now));
  };
  if (inOrder(before).some(hasMoved)) return false;
  const given = (shape: Shape): Shape => ({
    ...shape,
    parameters: [
      ...inOrder(shape).slice(0, count),
      ...keywords.flatMap((keyword) => shape.parameters.filter(({ name }) => name === keyword)),
    ].map(({ by: _by, optional: _optional, ...parameter }) => parameter),
  });
  return !isBreaking(given(before), given(after));
}
