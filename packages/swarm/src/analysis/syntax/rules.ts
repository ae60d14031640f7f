import type { Language } from "../model/language.ts";
import type { Embedding } from "./embedded.ts";
import type { GapRules } from "./gaps.ts";
import type { Mask } from "./mask.ts";
import type { TokenRules } from "./tokens.ts";
import type { Handler, WalkRules } from "./walk.ts";

export type { Handler };

export interface ReadableLanguage extends Language {
  rules(): Promise<LanguageRules>;
  /** Throws a better error, for a grammar or a query that is not Remora's own. */
  onLoadFailure?: (cause: unknown) => never;
}

/** All that discovery knows about one language. */
export interface LanguageRules extends WalkRules {
  /** By node type. A node without a handler is passed through, to its children. */
  handlers: Record<string, Handler>;
  /** A tags query, which finds the constructs in place of handlers. See tags.ts. */
  query?: string;
  /** The node types that may stand anywhere and are no part of the code. */
  comments: string[];
  tokens: TokenRules;
  /** How to find functions by their first line in text that does not parse. */
  heads: FunctionHead[];
  gaps: GapRules;
  /** For a language whose files hold code in another. The handlers then get the tree of that code. */
  embed?(text: string): Embedding;
  /** For a language with a preprocessor. The handlers find the result in `tree.mask`. */
  mask?(text: string): Mask;
}

export interface FunctionHead {
  /** Matches a line from its first word to the end of the function's name. */
  pattern: RegExp;
  /** Completes that to an empty function. */
  ending: string;
  /** What must stand before and after such a function for it to parse alone. */
  around?: [before: string, after: string];
  /** Matches the line that it must be indented under, where the pattern alone would match calls too. */
  inside?: RegExp;
  /** Leave it alone when it is indented, where it may be part of a larger expression. */
  topLevelOnly?: true;
}

export function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

/** The same handler for several node types. */
export function each(types: string, handler: Handler): Record<string, Handler> {
  return Object.fromEntries(words(types).map((type) => [type, handler]));
}
