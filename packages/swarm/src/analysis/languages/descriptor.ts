import type { ResolvableLanguage } from "../resolve/module-rules.ts";
import type { EditableLanguage } from "../rewrite/editing-rules.ts";
import type { ReadableLanguage } from "../syntax/rules.ts";

/**
 * What a language's index.ts exports: all that each engine asks of it. Every start loads every descriptor, so one
 * holds only plain data, and functions that import the rest when a file needs it.
 */
export type Descriptor = ReadableLanguage & ResolvableLanguage & EditableLanguage;
