/** Turns offsets into a text into lines and columns. */
export class Lines {
  private readonly starts = [0];
  private readonly isAscii: boolean;

  constructor(private readonly text: string) {
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.starts.push(at + 1);
    this.isAscii = Buffer.byteLength(text) === text.length;
  }

  /** From 1. */
  lineAt(offset: number): number {
    let low = 0;
    let high = this.starts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** In UTF-8 bytes, from 0. */
  columnAt(offset: number, line: number): number {
    const start = this.starts[line - 1] ?? 0;
    return this.isAscii ? offset - start : Buffer.byteLength(this.text.slice(start, offset));
  }
}
