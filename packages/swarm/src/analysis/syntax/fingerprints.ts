import type { Construct } from "../model/construct.ts";
import { BINS, EMPTY_BIN, writeSketch } from "../model/similarity.ts";
import type { Node } from "./syntax-tree.ts";
import { CLASS, CODE, COMMENT, hashText, type Tokens } from "./tokens.ts";
import type { Draft } from "./walk.ts";

/** Hashes every construct, reading each token once: children come first, and their parent takes in their results. */
export class Fingerprints {
  /** By draft. Typed arrays keep the loop over tokens to one kind of number. */
  private readonly ownHashes: Float64Array;
  private readonly bodyHashes: Float64Array;
  private readonly sizes: Int32Array;
  private readonly bins: Int32Array;

  constructor(
    drafts: Draft[],
    private readonly tokens: Tokens,
  ) {
    this.ownHashes = new Float64Array(drafts.length);
    this.bodyHashes = new Float64Array(drafts.length);
    this.sizes = new Int32Array(drafts.length);
    this.bins = new Int32Array(drafts.length * BINS).fill(EMPTY_BIN);
    for (const draft of drafts.toReversed()) this.add(draft);
  }

  of({ index }: Draft): Pick<Construct, "ownHash" | "bodyHash" | "size" | "sketch"> {
    return {
      ownHash: this.ownHashes[index] ?? 0,
      bodyHash: this.bodyHashes[index] ?? 0,
      size: this.sizes[index] ?? 0,
      sketch: writeSketch(this.bins, index * BINS),
    };
  }

  private add(draft: Draft): void {
    const {
      bins,
      tokens: { values, first, last },
    } = this;
    const offset = draft.index * BINS;
    const nameAt = draft.nameNode < 0 ? -1 : (first[draft.nameNode] ?? -1);
    const nameEnd = draft.nameNode < 0 ? -1 : (last[draft.nameNode] ?? -1);
    // Where it calls itself, the name changes with a rename too.
    const recursions = draft.recursions.length > 0 ? firstTokensOf(draft.recursions, first) : undefined;
    let low = 1;
    let high = 2;
    let words = 3;
    let name = 4;
    let inner = 5;
    let size = 0;
    let previous = 0;
    let at = first[draft.first] ?? 0;

    for (let index = 0; index <= draft.children.length; index++) {
      const child = draft.children.at(index);
      for (const stop = (child ? first[child.first] : last[draft.last]) ?? 0; at < stop; at++) {
        const token = values[at] ?? 0;
        if ((token & CLASS) === COMMENT) words = mix(words, token);
        else if ((at >= nameAt && at < nameEnd) || recursions?.has(at)) {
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
      if (!child) break;
      at = Math.max(at, last[child.last] ?? 0);
      // A constructor that is named after its class is renamed with it.
      const isNamesake = child.name === draft.name && child.shape?.overload !== undefined;
      inner = mix(
        mix(inner, (this.bodyHashes[child.index] ?? 0) | 0),
        isNamesake ? 0 : hashText(child.name, 0, child.name.length),
      );
      size += this.sizes[child.index] ?? 0;
      for (let bin = 0; bin < BINS; bin++) {
        bins[offset + bin] = Math.min(bins[offset + bin] ?? 0, bins[child.index * BINS + bin] ?? 0);
      }
    }

    this.ownHashes[draft.index] = join(mix(high, words), mix(low, name));
    this.bodyHashes[draft.index] = join(mix(high, words), mix(low, inner));
    this.sizes[draft.index] = size + (nameAt < 0 ? 0 : 1);
  }
}

function firstTokensOf(nodes: Node[], first: Int32Array): Set<number | undefined> {
  return new Set(nodes.map((node) => first[node]));
}

export function mix(hash: number, token: number): number {
  const product = Math.imul(hash ^ token, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function join(high: number, low: number): number {
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
