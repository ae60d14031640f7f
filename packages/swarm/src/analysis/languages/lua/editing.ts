import type { Binding, EditingRules } from "../../rewrite/editing-rules.ts";
import { luaMoves } from "./moves.ts";

export const luaEditing: EditingRules = {
  lineComment: "--",
  unit: "  ",
  moves: luaMoves,
  blockComment: /^--\[(=*)\[[\s\S]*?\]\1\]/,
  footer: /^return\b/m,
  imports: { statement: /^local \w+ *= *require *(?:\([^)\n]*\)|["'][^"'\n]+["'])[\w.]*(?= *(?:\n|$|--))/, bindings },
  visibility: /^local /,
  withoutVisibility: /^function \w+[.:]/,
  classEnd: "}",
};

function bindings(code: string): Binding[] {
  const [, local = "", module] = /^local (\w+).*?["']([^"']+)/.exec(code) ?? [];
  return module ? [{ module, item: "", local, statement: code }] : [];
}
