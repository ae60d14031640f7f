import type { Construct } from "../model/construct.ts";
import { bareLines, escapeRegExp, trimLines } from "./lines.ts";

const FENCED = /^([ \t]*)(`{3,}|~{3,})([^\n`]*)\n([\s\S]*?)\n[ \t]{0,3}\1?\2[ \t]*$/gm;
/** A head with nothing after it is the function being talked about. */
const HEAD_ALONE = /^\s*(?:def|fn|func|function) [^\n{]*[):]\s*$/;
/** A block in such a language is a command to run, unless it defines a function. */
const SHELL_FUNCTION = /^(?:function [\w:.-]+(?: *\(\))?|[\w:.-]+ *\(\))\s*\{/m;
const CODE_START =
  /^\s*(?:@\w|#\[|\/[/*]|(?:async|def|class|func|fn|pub|function|export|const|local|import|from|use|package|impl|struct|type|interface) )/;

/** The last code block of a reply that defines this construct anew, or the reply itself if it is only that code. */
export function codeInReply(reply: string, construct: Construct, current = ""): string | undefined {
  if (construct.type === "file" || construct.type === "import") return undefined;
  const versions = codeBlocks(reply).filter((code) => definition(construct).test(code) && !HEAD_ALONE.test(code));
  // A reply may quote the `current` source for comparison, before the new one or after it.
  const isQuote = (code: string): boolean => bareLines(code).join("\n") === bareLines(current).join("\n");
  return versions.findLast((code) => !isQuote(code)) ?? versions.at(-1);
}

/** The fenced blocks of a reply that may be source, or the reply itself if it starts as source does. */
export function codeBlocks(reply: string): string[] {
  const text = reply.replaceAll("\r\n", "\n");
  const blocks = [...text.matchAll(FENCED)].flatMap(([, indent = "", , language = "", code = ""]) =>
    /^(?:diff|patch|sh|bash|console|text)\b/.test(language) && !SHELL_FUNCTION.test(code)
      ? []
      : code.replace(new RegExp(`^${indent}`, "gm"), ""),
  );
  const candidates = blocks.length === 0 && !text.includes("```") && CODE_START.test(text) ? [text] : blocks;
  return candidates.map(trimLines);
}

function definition({ name, type, isTest, signature }: Construct): RegExp {
  const word = escapeRegExp(name);
  const [lead = ""] = signature.split(new RegExp(`(?<![\\w$])${word}(?![\\w$])`), 1);
  const forms = [
    // In any language, the words that stand before the name today.
    ...(lead.trim() && lead !== signature
      ? [`${escapeRegExp(lead)}${word}(?: *$| [:{]| ?[(<].*(?:[^;\\s]|=>.*)$)`]
      : []),
    `(?:def|class|fn|struct|enum|trait|interface|type|function\\*?|func(?: \\([^)]*\\))?) +(?:[\\w.]+[.:])?${word}(?![\\w$])`,
    // A variable or a property whose value is a function.
    `(?:[\\w.]+\\.)?${word} *(?::[^=\\n]+)?[=:] *(?:async *)?(?:function\\b|.*=>|(?:<.*>)?\\([{[]?$)`,
    // A method, with its parameters on one line or on several.
    `\\*?${word}(?:<.*>)?\\((?:.*|[{[]?\\n(?:.*\\n){1,40}?[^\\w\\n]*)\\)(?::.*)? *\\{`,
    // A function after the type of its result, whose brace may have a line of its own.
    `(?!(?:if|else|for|while|match|switch|return)\\b)(?:[A-Z_]+\\([^()]*\\) )?(?:[\\w:<>,*& ]*[ *&:])?${word} ?\\([^;{}]*\\)[^;{}\\n]*\\s*\\{`,
    `#define ${word}\\(`,
    ...(type === "impl" ? ["impl\\b"] : []),
    ...(isTest ? [`(?:test|it|describe)\\b.*\\(["'\`]${word}["'\`]`] : []),
    // A method after its result, which may be an array or generic, and before what it throws.
    ...(type === "method"
      ? [`(?!(?:return|new|else)\\b)\\w[\\w.<>,?[\\] ]* ${word}\\([^;{}]*\\)(?:\\s*throws [\\w., ]+)?\\s*\\{`]
      : []),
  ];
  const modifiers =
    "(?:(?:export|default|async|pub(?:\\([^)]*\\))?|const|let|var|local|static|public|private|protected|override|readonly|abstract|unsafe|get|set) +)*";
  return new RegExp(`^[ \\t]*${modifiers}(?:${forms.join("|")})`, "m");
}
