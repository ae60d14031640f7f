export const MAX_LINE_BYTES = 16 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface LineSplitter {
  push(chunk: Buffer): void;
  /** Gives out a last line that has no newline. */
  end(): void;
}

/** Splits bytes on `\n` alone. A line over the limit is reported once, as soon as it is over, and never held. */
export function createLineSplitter(
  onLine: (line: Buffer) => void,
  onOverflow: () => void,
  limit = MAX_LINE_BYTES,
): LineSplitter {
  let parts: Buffer[] = [];
  let size = 0;

  function add(part: Buffer): void {
    if (size > limit) return;
    size += part.length;
    parts.push(part);
    if (size <= limit) return;
    parts = [];
    onOverflow();
  }

  function end(): void {
    const line = size > 0 && size <= limit ? Buffer.concat(parts, size) : undefined;
    parts = [];
    size = 0;
    if (line) onLine(line);
  }

  function push(chunk: Buffer): void {
    let start = 0;
    for (let stop = chunk.indexOf(NEWLINE); stop !== -1; stop = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, stop));
      end();
      start = stop + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  }

  return { push, end };
}
