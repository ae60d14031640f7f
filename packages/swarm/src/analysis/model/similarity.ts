/** A sketch has one letter for each bin: the least hash of the token pairs that fell into it. */
export const BINS = 32;
export const EMPTY_BIN = 0x7fffffff;

const BLANK = 45;
const LETTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_+";

/** Estimates the share of token pairs that two bodies have in common, from 0 to 1. */
export function similarity(sketchA: string, sketchB: string): number {
  let used = 0;
  let same = 0;
  for (let bin = 0; bin < sketchA.length; bin++) {
    const a = sketchA.charCodeAt(bin);
    const b = sketchB.charCodeAt(bin);
    if (a === BLANK && b === BLANK) continue;
    used++;
    if (a === b) same++;
  }
  return used === 0 ? 0 : same / used;
}

export function writeSketch(bins: Int32Array, offset: number): string {
  const codes = new Array<number>(BINS);
  for (let bin = 0; bin < BINS; bin++) {
    const least = bins[offset + bin] ?? EMPTY_BIN;
    codes[bin] = least === EMPTY_BIN ? BLANK : LETTERS.charCodeAt(least & 63);
  }
  return String.fromCharCode(...codes);
}
