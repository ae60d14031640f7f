import type { CodeAgent } from "../../model/code-agent.ts";
import type { Holder, Member } from "./holders.ts";

/** A method, and a declaration that it overrides or implements. */
export interface Override {
  method: CodeAgent;
  declaration: Member;
  declarer: Holder;
}

export type Breach =
  /** The type lacks a required member. `user` is the type. */
  | { kind: "missing"; user: CodeAgent; declaration: Member }
  /** A method has other parameters than its declaration allows, or has other types for them. */
  | { kind: "misfit" | "retyped"; user: CodeAgent; declaration: Member }
  /** A method has to override something, and does not. */
  | { kind: "stray"; user: CodeAgent; declaration?: undefined };
