// Compares a released type with today's, inside the type checker. Plain assignability cannot: it refuses a new member
// of a union, and since it compares methods' parameters both ways, it lets a narrowed one pass.
import type * as z from "zod";

/** Compiles only if there is no break. The compiler's error then lists each, by its path. */
export declare function holds<_Found extends never>(): void;

/** The ways in which `New` breaks a program written against `Old`, as a union of sentences, or `never`. */
export type Breaks<Old, New, At extends string> = `${Extract<Compare<Old, New, At, "read", never>, string>}.`;

/** Whether a program reads such a value from us, or writes one for us. */
type Use = "read" | "written";
type Opposite<U extends Use> = U extends "read" ? "written" : "read";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type IsAmong<T, Seen> = Seen extends unknown ? Same<Seen, [T]> : never;

/** `Seen` holds the types that this one lies within, so that a recursive type ends. */
type Compare<Old, New, At extends string, U extends Use, Seen> = true extends Same<Old, New> | IsAmong<Old, Seen>
  ? never
  : unknown extends Old
    ? U extends "written"
      ? `${At} is narrowed`
      : never
    : unknown extends New
      ? U extends "read"
        ? `${At} is widened`
        : never
      : U extends "read"
        ? Lost<Exclude<Old, undefined>, New, At, U, Seen | [Old]> | Widened<Old, New, At>
        : Lost<Old, New, At, U, Seen | [Old]>;

/** Each member of the old union needs a counterpart in the new. */
type Lost<Old, New, At extends string, U extends Use, Seen> = Old extends object
  ? [Extract<New, object>] extends [never]
    ? `${At} is no object any more`
    : Nearest<Against<Old, Extract<New, object>, At, U, Seen>>
  : Old extends New
    ? never
    : `${At} is narrowed`;
type Against<Old, New, At extends string, U extends Use, Seen> = New extends unknown
  ? [Objects<Old, New, At, U, Seen>]
  : never;
type Nearest<Tries extends [unknown]> = true extends IsAmong<never, Tries> ? never : Tries[0];

/** What is read may gain a word or a variant, but not a new kind of value, such as null. */
type Widened<Old, New, At extends string> = [KindOf<New>] extends [KindOf<Old>] ? never : `${At} is widened`;
type KindOf<T> = T extends string
  ? "string"
  : T extends number
    ? "number"
    : T extends boolean
      ? "boolean"
      : T extends object
        ? "object"
        : T;

type Callable = (...parameters: never) => unknown;
type Class = abstract new (...parameters: never) => unknown;
type RpcMethod = { summary: string; params: z.ZodType };

type Objects<Old, New, At extends string, U extends Use, Seen> =
  Same<Old, New> extends true
    ? never
    : Old extends z.ZodType
      ? Schemas<Old, New, At, Seen>
      : Old extends RpcMethod
        ? RpcMethods<Old, New, At, Seen>
        : Old extends Class | Callable
          ? Calls<Signature<Old>, Signature<New>, At, U, Seen>
          : Old extends Promise<unknown> | AsyncIterable<unknown> | readonly unknown[]
            ? Containers<Old, New, At, U, Seen>
            : Fields<Old, New, At, U, Seen>;

type Schemas<Old extends z.ZodType, New, At extends string, Seen> = New extends { def: { type: Old["def"]["type"] } }
  ?
      | Compare<z.input<Old>, z.input<New>, `${At}.input`, "written", Seen>
      | Compare<z.output<Old>, z.output<New>, `${At}.output`, "read", Seen>
  : `${At} is another kind of schema`;

/** A program writes the params of the servers' methods. It reads those of `clientMethods`, which it answers. */
type RpcMethods<Old extends RpcMethod, New, At extends string, Seen> = New extends RpcMethod
  ? At extends `${string}${"lientMethods" | "tatusNotifications"}${string}`
    ?
        | Compare<z.output<Old["params"]>, z.output<New["params"]>, `${At}.params`, "read", Seen>
        | Compare<z.input<ResultSchema<Old>>, z.input<ResultSchema<New>>, `${At}.result`, "written", Seen>
    :
        | Schemas<Old["params"], New["params"], `${At}.params`, Seen>
        | Compare<z.output<ResultSchema<Old>>, z.output<ResultSchema<New>>, `${At}.result`, "read", Seen>
  : `${At} is no RPC method any more`;
type ResultSchema<M> = M extends { result: infer R } ? R : z.ZodUnknown;

/** A generic function's result depends on its arguments, so a call in the fixture's program.ts checks it. */
type Generic = "generic";
type Signature<F> = F extends abstract new (
  ...parameters: infer P
) => infer R
  ? ["class", P, R]
  : F extends (...parameters: infer P) => infer R
    ? ["function", P, Same<F, (...parameters: P) => R> extends true ? R : Generic]
    : [];
type Calls<Old, New, At extends string, U extends Use, Seen> = Old extends [infer Kind, infer OldP, infer OldR]
  ? New extends [Kind, infer NewP, infer NewR]
    ?
        | Fields<Positions<OldP>, Positions<NewP>, `${At}.parameter`, Opposite<U>, Seen>
        | (true extends Same<OldR, void> | Same<OldR, Generic> ? never : Compare<OldR, NewR, `${At}()`, U, Seen>)
    : `${At} cannot be called as before`
  : never;
type Positions<Tuple> = Omit<Tuple, keyof unknown[]>;

type Containers<Old, New, At extends string, U extends Use, Seen> =
  Unwrap<Old> extends [infer Kind, infer OldItem]
    ? Unwrap<New> extends [Kind, infer NewItem]
      ? Compare<OldItem, NewItem, `${At}[]`, U, Seen>
      : `${At} is another kind of container`
    : never;
type Unwrap<T> =
  T extends Promise<infer Item>
    ? ["promise", Item]
    : T extends AsyncGenerator<infer Item>
      ? ["generator" | "stream", Item]
      : T extends AsyncIterable<infer Item>
        ? ["stream", Item]
        : T extends readonly (infer Item)[]
          ? ["array", Item]
          : [];

type Fields<Old, New, At extends string, U extends Use, Seen> =
  | {
      [K in keyof Old]-?: K extends keyof New
        ? Compare<Old[K], New[K], `${At}.${K & string}`, Old extends ParsedConfig ? "read" : U, Seen>
        : `${At}.${K & string} is gone`;
    }[keyof Old]
  | (U extends "read" ? never : Old extends ParsedConfig ? never : NewlyRequired<Old, New, At>);
type NewlyRequired<Old, New, At extends string> = `${At}.${Exclude<RequiredKeys<New>, keyof Old> & string} is required`;
type RequiredKeys<T> = { [K in keyof T]-?: Pick<T, K> extends Required<Pick<T, K>> ? K : never }[keyof T];

/** Programs get `Config` and `ModelConfig` from a schema, which fills in any new key's default. */
type ParsedConfig = { model: object; tasks: object } | { backend: string; base_url: string };
