const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** JSON, also with the raw line breaks and tabs that small models leave in strings. Undefined if it is not JSON. */
export function parseLoosely(json: string): unknown {
  let mended = "";
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json.charAt(at);
    if (inString && character === "\\") mended += character + json.charAt(++at);
    else mended += (inString && ESCAPES[character]) || character;
    if (character === '"') inString = !inString;
  }
  try {
    return JSON.parse(mended);
  } catch {
    return undefined;
  }
}

/** Where the object or array that opens at `start` ends, if it does. */
export function endOfJson(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return undefined;
}
