import type { Construct } from "../model/construct.ts";
import { BINS, EMPTY_BIN, writeSketch } from "../model/similarity.ts";
import { CLASS, CODE, COMMENT, hashText, type Tokens } from "./tokens.ts";
import type { Draft } from "./walk.ts";

export type Fingerprint = Pick<Construct, "ownHash" | "bodyHash" | "size" | "sketch">;

/** Hashes every construct, reading each token once: children come first, and their parent takes in their results. */
export function fingerprint(drafts: Draft[], tokens: Tokens): Fingerprint[] {
  const { values, first, last } = tokens;
  const prints = new Array<Fingerprint>(drafts.length);
  const bins = new Int32Array(drafts.length * BINS).fill(EMPTY_BIN);

  for (const draft of drafts.toReversed()) {
    const offset = draft.index * BINS;
    const nameAt = draft.nameNode < 0 ? -1 : (first[draft.nameNode] ?? -1);
    const nameEnd = draft.nameNode < 0 ? -1 : (last[draft.nameNode] ?? -1);
    // Where it calls itself, the name changes with a rename too.
    const recursions = draft.recursions.map((node) => first[node]);
    let low = 1;
    let high = 2;
    let words = 3;
    let name = 4;
    let inner = 5;
    let size = 0;
    let previous = 0;
    let at = first[draft.first] ?? 0;

    for (let index = 0; index <= draft.children.length; index++) {
      const child = draft.children[index];
      for (const stop = (child ? first[child.first] : last[draft.last]) ?? 0; at < stop; at++) {
        const token = values[at] ?? 0;
        if ((token & CLASS) === COMMENT) words = mix(words, token);
        else if ((at >= nameAt && at < nameEnd) || (recursions.length > 0 && recursions.includes(at))) {
          name = mix(name, token);
        } else {
          low = mix(low, token);
          high = Math.imul(high + token, 0x85ebca6b) ^ (high >>> 13);
          if ((token & CLASS) !== CODE) continue;
          size++;
          const pair = mix(mix(previous, 0), token);
          const bin = offset + (pair >>> 27);
          if ((pair & 0x7ffffff) < (bins[bin] ?? 0)) bins[bin] = pair & 0x7ffffff;
          previous = token;
        }
      }
      const print = child && prints[child.index];
      if (!child || !print) break;
      at = Math.max(at, last[child.last] ?? 0);
      // A constructor that is named after its class is renamed with it.
      const isNamesake = child.name === draft.name && child.shape?.overload !== undefined;
      inner = mix(mix(inner, print.bodyHash | 0), isNamesake ? 0 : hashText(child.name, 0, child.name.length));
      size += print.size;
      for (let bin = 0; bin < BINS; bin++) {
        bins[offset + bin] = Math.min(bins[offset + bin] ?? 0, bins[child.index * BINS + bin] ?? 0);
      }
    }

    prints[draft.index] = {
      ownHash: join(mix(high, words), mix(low, name)),
      bodyHash: join(mix(high, words), mix(low, inner)),
      size: size + (nameAt < 0 ? 0 : 1),
      sketch: writeSketch(bins, offset),
    };
  }
  return prints;
}

export function mix(hash: number, token: number): number {
  const product = Math.imul(hash ^ token, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function join(high: number, low: number): number {
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
