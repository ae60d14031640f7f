const TOKEN = /#.*|("""|'''|"|')(?:\\[\s\S]|[^\\])*?\1|[\p{L}\p{N}_]+|==|\S/gu;

/** Where each keyword stands in the call whose callee's last name is at `offset`. */
export function keywordArguments(text: string, offset: number): Map<string, number> {
  const keywords = new Map<string, number>();
  const seen: RegExpExecArray[] = [];
  let depth = 0;
  for (const token of text.slice(offset).matchAll(TOKEN)) {
    const [word] = token;
    if (word.startsWith("#")) continue;
    if (seen.length === 1 && word !== "(") break;
    if ("([{".includes(word)) depth++;
    if (")]}".includes(word) && --depth === 0) break;
    // The commas and defaults after it may be a lambda's own.
    if (word === "lambda" && depth === 1 && !/^lambda[^:=]*:/.test(text.slice(offset + token.index))) break;
    const [before, name] = seen.slice(-2);
    if (word === "=" && depth === 1 && name && /^[(,]$/.test(before?.[0] ?? ""))
      keywords.set(name[0], offset + name.index);
    seen.push(token);
  }
  return keywords;
}
