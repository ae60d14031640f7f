/** A file that a person saved, with `\n` line ends: UTF-8, or UTF-16 as Windows saves it, or else Latin-1. */
export function decodeUserText(bytes: Buffer): string {
  const utf16 = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  let text: string;
  try {
    text = new TextDecoder(utf16 ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    text = bytes.toString("latin1");
  }
  return text.replace(/\r\n?/g, "\n");
}
