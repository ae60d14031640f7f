import type { EditingRules, Respelling } from "../../rewrite/editing-rules.ts";
import { componentEditing, renamedTag } from "../components/editing.ts";
import { partsAt } from "../components/template.ts";
import { kebabCase } from "../markup-names.ts";
import { readVueTemplate } from "./template.ts";

export const vueEditing: EditingRules = {
  ...componentEditing(readVueTemplate, "<script setup>\n</script>"),
  respell(text, offset, rename) {
    const { tag, prop, variable } = partsAt(readVueTemplate(text), offset);
    const at = tag?.at ?? prop?.at ?? variable?.at;
    if (!at) return undefined;
    const replaced = (by: string, nameAt = 0): Respelling => ({ offset, from: at.text, text: by, nameAt });
    const isKebab = at.text.includes("-");
    if (tag) return renamedTag(tag, isKebab ? kebabCase(rename.to) : rename.to);
    if (prop && at.text === "v-model") return replaced(`v-model:${kebabCase(rename.to)}`, "v-model:".length);
    // A name of one word does not show which of the two styles its file has.
    const isKebabStyle = isKebab || (!/[A-Z]/.test(at.text) && !/\s:[a-z]+[A-Z]\w*=/.test(text));
    const key = isKebabStyle ? kebabCase(rename.to) : rename.to;
    if (!prop?.isShorthand && !variable?.isShorthand) return replaced(prop || isKebab ? key : rename.to);
    if (text[at.end] === ".") return undefined;
    const isValue = rename.text.startsWith(`${rename.from}:`);
    return isValue ? replaced(`${at.text}="${rename.to}"`, at.text.length + 2) : replaced(`${key}="${rename.from}"`);
  },
};
