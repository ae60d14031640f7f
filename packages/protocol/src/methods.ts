import type * as z from "zod";

/** One RPC method. A notification has no `result`. */
export interface Method {
  readonly summary: string;
  readonly params: z.ZodType;
  readonly result?: z.ZodType;
  /** The names that array params take, in order. */
  readonly positional?: readonly string[];
}

/** Everything that one side of a connection answers, by method name. */
export type MethodTable = Readonly<Record<string, Method>>;

/** What a caller sends. */
export type ParamsOf<M extends Method> = z.input<M["params"]>;
/** What a handler gets: validated, with defaults filled in. */
export type ParsedParamsOf<M extends Method> = z.output<M["params"]>;
export type ResultOf<M extends Method> = M extends { result: z.ZodType } ? z.output<M["result"]> : unknown;
