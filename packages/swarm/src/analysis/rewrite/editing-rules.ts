import type { Construct } from "../model/construct.ts";
import type { Language } from "../model/language.ts";

export interface EditableLanguage extends Language {
  editing(): Promise<EditingRules>;
}

/** What rewriting must know of a language, beyond what the parser tells. Only the first two are needed. */
export interface EditingRules {
  /** What starts a comment that runs to the end of its line. */
  lineComment: string;
  /** Matches the code on a line before a name that may be a member's, where that is not a dot or a colon. */
  memberLead?: RegExp;
  /** The indentation of a file that has none yet. */
  unit: string;
  /** One whole block comment, at the start of a text. */
  blockComment?: RegExp;
  /** A comment that is about the whole file, even when it touches the code below it. */
  fileComment?: RegExp;
  /** What may come before a file's imports, other than comments. */
  header?: RegExp;
  /** The code that ends a file, above which new definitions go. */
  footer?: RegExp;
  /** Without these, an import is treated as any other loose code. */
  imports?: ImportRules;
  /** Without these, a turn follows what has moved to another file. */
  moves?: MoveRules;
  decorators?: DecoratorRules;
  /** What makes a definition visible, or local. It stays when a rewrite leaves it out. */
  visibility?: RegExp;
  /** A definition that cannot have a `visibility`. */
  withoutVisibility?: RegExp;
  /** The line breaks above a top-level definition that starts as `above` does, where one blank line is too few. */
  topGap?: { breaks: string; above: RegExp };
  /** What closes the body of a class. Without it, the body ends where its indentation does. A pattern finds it in the class's last line. */
  classEnd?: string | RegExp;
  /** What must stand before any code for it to be read as code, unless it has its own. */
  codeStart?: string;
  /** What must stand before and after a member of a class for it to parse alone. */
  aroundMember?: [before: string, after: string];
  /** Where methods stand beside their type and not inside it: code that holds one, and the signature of one. */
  looseMethods?: { code: RegExp; signature: RegExp };
  /** The signature of a getter or a setter. Such a pair shares a name. */
  accessor?: RegExp;
  /** The function in which models like to show their code at work. It is left out of an edit. */
  demoFunction?: string;
  /** Matches the end of the code before a string that is documentation, and so is indented with the code. */
  beforeDocstring?: RegExp;
  /** Whether a definition, other than an accessor, may have the name of another beside it. */
  mayRepeat?(construct: Construct): boolean;
  /** Gives a definition's new source what it must keep of the declaration that the old one had. */
  completeDeclaration?(source: string, old: string, name: string): string;
  /** Where each keyword stands in the call whose callee's last name is at `offset`. */
  keywordArguments?(text: string, offset: number): Map<string, number>;
  /** Finds each statement that lists exported names as strings. */
  exportList?: RegExp;
  /** The offsets of wrong indentation that the grammar lets pass. */
  indentationErrors?(text: string): number[];
  /** For a language whose files hold their code in blocks, between other text. */
  blocks?: BlockRules;
  /** How to rename a use that is not just the name as a word. Undefined for one that is. */
  respell?(text: string, offset: number, rename: { from: string; to: string; text: string }): Respelling | undefined;
}

export interface BlockRules {
  /** What must stand before and after a piece of the file `text` for it to parse alone. */
  around(piece: string, text: string): [before: string, after: string];
  /** The inside of the block that takes new imports and definitions, from its opening to its closing. */
  main(text: string): { start: number; end: number; indent: string } | undefined;
  /** The text with an empty main block, for a file that has none. */
  withMain(text: string): string;
}

/** `text` takes the place of `from`, which stands at `offset`. The new name is `nameAt` characters into it. */
export interface Respelling {
  offset: number;
  from: string;
  text: string;
  nameAt: number;
  /** A later place that must change with it, such as a closing tag. */
  also?: { offset: number; from: string };
}

/** For decorators, annotations or attributes: whatever stands before a definition's head and belongs to it. */
export interface DecoratorRules {
  start: string;
  /** The definition, or another of them, may follow on the same line. */
  sharesLine?: true;
  /** Those of which a definition has only one, so that a new one replaces the old. */
  exclusive?: RegExp;
}

export interface ImportRules {
  /** One whole import statement, at the start of a text. */
  statement: RegExp;
  /** What a statement brings in. It comes on one line, without comments. */
  bindings(statement: string): Binding[];
  /** Imports are sorted by this digit, and then by module. */
  group?(binding: Binding): number;
  /** One spelling for a module that has several. */
  plainModule?(module: string): string;
  /** Finds the end of a statement's list of names, so that another name from the same module can join it. */
  listEnd?: RegExp;
  /** The file's text with the import added to its block of imports, if it has such a block. */
  intoBlock?(text: string, binding: Binding): string | undefined;
  /** Makes a statement of code that is one line of such a block. Other code is given back as it is. */
  fromBlockLine?(code: string): string;
  /** Makes new statements fit the place of `old`, which may be one line of such a block. */
  inPlaceOf?(statements: string, old: string): string;
  /** Writes a statement with the quotes and punctuation of one that the file has. */
  inStyleOf?(statement: string, neighbour: string): string;
  /** For a language in which an unused import is an error. */
  isUsed?(binding: Binding, text: string): boolean;
  /** Models repeat the file's `header` above their imports, and it is dropped with them. */
  dropsHeader?: true;
  /** An indented import belongs to an inner module, and does not bind its names in the file. */
  onlyAtMargin?: true;
}

/** How to write the imports that lead to a file. They may guess, since the resolver checks each result. */
export interface MoveRules {
  /** What `importer` calls the module at `path`, in the style of `like`, which is one of its imports. */
  specifier(place: {
    path: string;
    /** The package that the file says it is in. */
    packageName: string | undefined;
    importer: string;
    like: string | undefined;
    project: { filesIn(folder: string): string[]; readFile(path: string): string | undefined };
  }): string | undefined;
  /** What to write before a name of that module, and the statement that this needs. `text` is the importer's. */
  moduleImport(specifier: string, text: string): { prefix: string; statement?: string } | undefined;
  /** A statement that binds one name of the module. */
  nameImport?(specifier: string, construct: Pick<Construct, "name" | "signature">, text: string): string;
  /** A statement that binds the whole module to `local`, where its specifier would otherwise decide that name. */
  aliasedImport?(specifier: string, local: string): string;
  /** A binding's `module`, where that ends in the imported name. */
  nameInModule?(specifier: string, name: string): string;
}

/** One thing that an import statement brings in. */
export interface Binding {
  module: string;
  /** As it is written in a list of names, such as `a as b`. Empty where the statement has no list. */
  item: string;
  /** Only items of the same kind may share a list. */
  listKind?: string;
  /** The name that it binds, if any. */
  local: string;
  /** A statement that imports only this. */
  statement: string;
}

export const SLASH_STAR_COMMENT = /^\/\*[\s\S]*?\*\//;

/** The length of the comment that `text` starts with, or 0. */
export function commentLength(text: string, { lineComment, blockComment }: EditingRules): number {
  const isLine = text.startsWith(lineComment) || /^#!(?!\[)/.test(text);
  return (blockComment?.exec(text) ?? (isLine ? /^.*/.exec(text) : undefined))?.[0].length ?? 0;
}
