/** UTF-16 offsets. The end is exclusive. */
export interface Stretch {
  start: number;
  end: number;
}

/** What a grammar is shown of a text that a preprocessor would change first. Every offset is the same in both. */
export interface Mask {
  source: string;
  /** It may have a line end more than the source. */
  text: string;
  /** What was blanked, in order. A change there is still a change to the construct around it. */
  hidden: (Stretch & { /** It is never compiled. */ isDead: boolean })[];
  /** What only some builds compile. */
  optional: Stretch[];
}
