/** A text without the half of an emoji that a cut has left at its edge. */
export function wholeCharacters(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "");
}

/** JSON without such halves. They would be written as escapes, for which model servers and Neovim refuse all of it. */
export function wholeJson(value: unknown): string {
  const json = JSON.stringify(value);
  return json.includes("\\ud") ? json.replace(/(\\\\)|\\ud[89a-f][\da-f]{2}/g, "$1") : json;
}
