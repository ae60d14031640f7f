import type { EditingRules, Respelling } from "../../rewrite/editing-rules.ts";
import { componentEditing, renamedTag } from "../components/editing.ts";
import { partsAt } from "../components/template.ts";
import { readSvelteTemplate } from "./template.ts";

export const svelteEditing: EditingRules = {
  ...componentEditing(readSvelteTemplate, "<script>\n</script>"),
  respell(text, offset, { from, to, text: written }): Respelling | undefined {
    if (text.startsWith(`$${from}`, offset)) return { offset, from: `$${from}`, text: `$${to}`, nameAt: 0 };
    const { tag, prop, variable } = partsAt(readSvelteTemplate(text), offset);
    if (tag)
      return renamedTag(
        tag,
        tag.at.text.replace(/[^.]*$/, () => to),
      );
    if (!prop?.isShorthand && !variable?.isShorthand) return undefined;
    // `{name}` and `bind:name` are both the key and the variable.
    const isValue = written.startsWith(`${from}:`);
    const both = isValue ? `${from}={${to}}` : `${to}={${from}}`;
    const nameAt = isValue ? from.length + 2 : 0;
    const hasBraces = text.startsWith(`{${from}}`, offset - 1);
    return hasBraces
      ? { offset: offset - 1, from: `{${from}}`, text: both, nameAt }
      : { offset, from, text: both, nameAt };
  },
};
