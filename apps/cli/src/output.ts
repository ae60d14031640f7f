import { printable } from "@remora/protocol/internal";

/** A line on standard output, with control characters made harmless. */
export function print(line = ""): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** A line on standard error, which keeps `--json` output clean. */
export function warn(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** A text with its line ends and control characters made harmless. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s*[\n\t]\s*/g, " ");
}

/** Rows with their columns lined up. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  for (const row of cells)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    );
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
