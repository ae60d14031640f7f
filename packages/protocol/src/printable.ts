import { wholeCharacters } from "./whole-characters.ts";

/** Shows control characters as escapes, so that names and replies cannot drive a terminal. Tabs and newlines stay. */
export function printable(text: string): string {
  return wholeCharacters(text)
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\t\n]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
