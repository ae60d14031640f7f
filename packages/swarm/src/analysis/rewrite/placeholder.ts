import { bareLines, isInside, type Span } from "./lines.ts";

const COMMENT = /(?:^|[\s{])(?:#|\/\/|\/\*|--)\s*(.*?)\s*(?:\*\/\}?)?$/;
const THING = "(?:code|function|method|class|file|body|implementation|logic|import|field|member|test|case|line)e?s?";
const SAME = "(?:unchanged|the same|as before|as is|as above|omitted|here)";
const ELISIONS = [
  /^[([]?(?:\.\.\.|…)(?:\W*(?:\w+\b\W*){0,6}$|.*\b(?:rest|remain\w*|existing|unchanged|same|omitted)\b)/,
  new RegExp(
    `^\\(?(?:the )?(?:rest|remainder) (?:of (?:the |this |your )?(?:\\w+ )?${THING}\\W*$|(?:\\w+ ){0,6}\\(?${SAME}\\W*$)`,
  ),
  new RegExp(
    `^\\(?(?:keep |the |your |all )*(?:existing|other|remaining|previous|original) ${THING}(?: (?:\\w+ ){0,2}${SAME})?\\W*$`,
  ),
  new RegExp(
    `^\\(?(?:${THING} |everything else )?(?:is |are |remains? |stays? )?(?:unchanged|(?:the )?same as before|omitted)(?: for brevity)?\\W*$`,
  ),
];

export function isPlaceholder(line: string): boolean {
  const comment = COMMENT.exec(line.trim().slice(0, 300))?.[1]?.toLowerCase();
  return /^(?:\.\.\.|…);?$/.test(line.trim()) || (comment !== undefined && ELISIONS.some((form) => form.test(comment)));
}

/** A refusal if `source` has a new line that stands for code which the model did not write out. */
export function refusePlaceholder(
  source: string,
  strings: readonly Span[],
  old: string,
): { refusal: string } | undefined {
  const known = new Set(bareLines(old));
  const found = [...source.matchAll(/^.+$/gm)].find(({ 0: line, index }) => {
    if (known.has(line.trim()) || isInside(strings, index)) return false;
    // `...` can be how a stub's empty body is written. It hides nothing where there was nothing.
    const isStub =
      line.trim() === "..." && (old === "" || /@(?:\w+\.)?(?:overload|abstractmethod)|\bProtocol\b/.test(source));
    // A comment that goes on from the line above may start with dots.
    const continues = /(?:#|\/\/|--).*(?:\.\.\.|…)\n$/.test(source.slice(Math.max(0, index - 200), index));
    return !isStub && !continues && isPlaceholder(line);
  });
  if (!found) return undefined;
  return {
    refusal: `"${found[0].trim()}" stands for code that you left out, and that code would be lost. Write out every line.`,
  };
}
