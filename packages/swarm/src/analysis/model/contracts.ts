// A contract is what a base class, an interface or a trait asks of the types below it.

/** How a language holds types to their contracts. */
export interface ContractRules {
  /** What binds a type: naming its `bases`, a `block` that implements one trait, or its `use` as an interface. */
  boundBy: "bases" | "block" | "use";
  /**
   * What an implementation's parameters must be.
   * - `same`: just those of the declaration.
   * - `noMore`: it may ignore arguments, but may not require more of them.
   * - `callable`: nothing is enforced until a call through the declaration does not fit.
   * - `any`: no count of arguments is an error.
   * - `overloaded`: with other parameters it is another method, and overrides nothing.
   */
  parameters: "same" | "noMore" | "callable" | "any" | "overloaded";
  /** A class may lack required members, so long as nothing makes an instance of it. */
  owesOnceCreated?: true;
  /** A table of functions can be a base. */
  tablesAreTypes?: true;
  /** Members that do not override their namesakes, such as constructors. */
  exempt?: RegExp;
}

export const LOOSE_CONTRACTS: ContractRules = { boundBy: "bases", parameters: "any" };

/**
 * Of a member:
 * - `required` has no default, so the types below must supply it.
 * - `override` says that it overrides something.
 * - `supplied` is there, though it is no construct and no outline lists it.
 * - `unshared` neither overrides nor is overridden, as a constructor or a private method.
 * - `bodiless` is a signature with no implementation after it, where one is needed.
 * - `misnamed` is a constructor with another name than its class, where the two must agree.
 * - `resultless` is the same or else a macro, which only its past tells apart.
 *
 * Of a type:
 * - `abstract` may leave its bases' abstract members to the types below it.
 * - `enforcing` makes its required members count, in a language that `owesOnceCreated`.
 * - `unshared` has no name of its own, and so no other declaration.
 * - `opaque` has other members than it spells out, as by a macro or `Partial<…>`.
 * - `namesFile` must be in a file of its own name.
 */
export type Mark =
  | "required"
  | "override"
  | "supplied"
  | "unshared"
  | "bodiless"
  | "misnamed"
  | "resultless"
  | "abstract"
  | "enforcing"
  | "opaque"
  | "namesFile";

/** What one file says of contracts. Names are qualified, and trails are numbered as in `References`. */
export interface ContractFacts {
  marks: [name: string, mark: Mark][];
  /** The places, among a class's bases, of those that it inherits code from. One that is not listed inherits from all. */
  parents: [name: string, bases: number[]][];
  /** Where a value is given to something with a declared type. Only a language that is bound by `use` has these. */
  handovers: Handover[];
  /** The trails of each function's parameters, or -1, for the handovers that are arguments. */
  parameters: [name: string, types: number[]][];
}

/** `to` is the trail of what takes the value. With an `argument`, it is that of the function that is called. */
export type Handover = [from: number, value: number, to: number, line: number, column: number, argument?: number];
