const TOKEN =
  /"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^\\"\n])*"|'(?:\\[\s\S]|[^\\'\n])*'|#[^\n]*|\\\n|\n|\w+|\S/g;

/** The offsets at which Python would raise an IndentationError. Tree-sitter lets most of these pass. */
export function indentationErrors(text: string): number[] {
  const errors: number[] = [];
  const levels = [""];
  let depth = 0;
  let last = "";
  let lineOffset: number | undefined = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n" && depth === 0) lineOffset = index + 1;
    if (token === "\n" || token === "\\\n" || token.startsWith("#")) continue;
    if (lineOffset !== undefined) {
      const indent = text.slice(lineOffset, index).replaceAll("\f", "");
      const current = levels.at(-1) ?? "";
      const isDeeper = indent.length > current.length && indent.startsWith(current);
      if (isDeeper !== (last === ":") || (!isDeeper && !levels.includes(indent))) errors.push(index);
      while (!indent.startsWith(levels.at(-1) ?? "")) levels.pop();
      if (levels.at(-1) !== indent) levels.push(indent);
      lineOffset = undefined;
    }
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    last = token;
  }
  return last === ":" ? [...errors, text.trimEnd().length - 1] : errors;
}
