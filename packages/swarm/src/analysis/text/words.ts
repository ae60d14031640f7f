const BETWEEN_WORDS = /([^\p{L}\p{N}_$]+)/u;

/** A text's words at the even indexes, with what stands between them at the odd ones. */
export function wordsOf(text: string): string[] {
  return text.split(BETWEEN_WORDS);
}

/** Finds any of these as a whole word. */
export function anyWord(words: Iterable<string>, flags = ""): RegExp {
  const escaped = [...words].map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return new RegExp(`(?<![\\w$])(?:${escaped.join("|") || "(?!)"})(?![\\w$])`, flags);
}
