import { type LanguageRules, words } from "../../syntax/rules.ts";
import { Role } from "../../syntax/tokens.ts";

/** Grammars agree closely enough on how they name strings. */
const STRING = /string(?:_literal|_expression)?$|^(?:heredoc|nowdoc|heredoc_body|heredoc_redirect|sigil|regex)$/;

/** The rules of a language that is read by a tags query. `own` improves on what suits most languages. */
export function outlineRules(query: string, own: Partial<Pick<LanguageRules, "heads" | "gaps">> = {}): LanguageRules {
  return {
    query,
    handlers: {},
    topLevel: "module",
    builtins: new Set(),
    testFile: /(^|\/)(tests?|spec)\/|[._](test|spec)\.\w+$|Tests?\.\w+$/,
    comments: words("comment line_comment block_comment multiline_comment doc_comment"),
    tokens: { groups: [], strings: [], contents: [], numbers: [], special: [], roleOf: () => undefined, otherwise },
    heads: [],
    gaps: {
      structure: /\b(?:def\w*|fn|fun|func|function|class|module|begin|do|end)\b/,
      quotes: '"',
      comment: /\/\*[\s\S]*?\*\/|(?:\/\/|#|-- ).*/,
    },
    ...own,
  };
}

/** Any node's extent may carry meaning, but for parentheses that only wrap another. */
function otherwise(type: string): Role {
  if (STRING.test(type)) return Role.verbatim;
  return type.startsWith("parenthesized") ? Role.plain : Role.group;
}
