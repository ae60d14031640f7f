import type { BlockRules, EditingRules, Respelling } from "../../rewrite/editing-rules.ts";
import { javascriptEditing } from "../javascript/editing.ts";
import { type ComponentTag, extensionOf, type Template } from "./template.ts";

/** What starts markup, and not a script's code. */
const MARKUP = /^\s*(?:<[!/]|<[A-Za-z][\w.:-]*(?:[\s/]|>(?!\s*\())|\{[#:/@{])/;

/** The JavaScript rules, inside a component's scripts. `emptyScript` is the one to give a file that has none. */
export function componentEditing(readTemplate: (text: string) => Template, emptyScript: string): EditingRules {
  const blocks: BlockRules = {
    around(piece, text) {
      if (MARKUP.test(piece) || /^\s*<script\b/m.test(piece)) return ["", ""];
      return [`<script lang="${extensionOf(readTemplate(text).scripts)}">\n`, "\n</script>"];
    },
    main(text) {
      const { scripts } = readTemplate(text);
      const script = scripts.find(({ isInstance }) => isInstance) ?? scripts[0];
      if (!script) return undefined;
      const { start, end } = script;
      return { start, end, indent: /\n([ \t]*)\S/.exec(text.slice(start, end))?.[1] ?? "" };
    },
    withMain: (text) => `${emptyScript}\n${text.trim() ? "\n" : ""}${text}`,
  };
  return { ...javascriptEditing, header: undefined, footer: /^[ \t]*export default\b/m, blocks };
}

/** A tag with another name, in its closing tag too. */
export function renamedTag({ at, closedAt }: ComponentTag, name: string): Respelling {
  const also = closedAt?.text ? { offset: closedAt.start, from: closedAt.text } : undefined;
  return { offset: at.start, from: at.text, text: name, nameAt: 0, also };
}
