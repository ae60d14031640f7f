// The types of one file, with their members.
import { groupBy } from "../../identity/likeness.ts";
import type { CodeAgent } from "../../model/code-agent.ts";
import type { ContractRules, Mark } from "../../model/contracts.ts";
import { EXPORTS } from "../../model/facts.ts";
import { familyOf } from "../../model/overloads.ts";
import { selectorOf } from "../../model/selector.ts";
import type { FileFacts } from "../snapshot.ts";
import type { Known } from "../suspect.ts";

/** A class, an interface, a trait, a block that implements a trait, or a table of methods. */
export interface Holder {
  path: string;
  /** Qualified. */
  name: string;
  /** A table is no construct, and a method may be in another file than its type. */
  agent: CodeAgent | undefined;
  /** By name, and where methods have overloads also by the types of their parameters. */
  members: Map<string, Member>;
  marks: Mark[];
  hasBases: boolean;
  /** See `ContractFacts.parents`. */
  parents: number[] | undefined;
  /** Its name has another declaration in the file, which may add to it or take its place. */
  isDeclaredTwice: boolean;
}

/** A method, or a field, which has no agent. */
export interface Member {
  known: Known;
  agent: CodeAgent | undefined;
  marks: Mark[];
}

export function holdersIn(file: FileFacts, rules: ContractRules): Map<string, Holder> {
  const { path, agents, outline, references } = file;
  const definitions = new Map([outline, references.local].flatMap((table) => Object.entries(table.definitions)));
  const marks = groupBy(references.contracts?.marks ?? [], ([name]) => name);
  const marksOf = (name: string): Mark[] => marks.get(name)?.map(([, mark]) => mark) ?? [];
  const parents = new Map(references.contracts?.parents);
  const byName = new Map(agents.map((agent) => [agent.qualifiedName, agent]));
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const holders = new Map<string, Holder>();

  function holderNamed(name: string): Holder | undefined {
    if (holders.has(name)) return holders.get(name);
    const agent = byName.get(name);
    const kind = definitions.get(name);
    const isType = {
      bases: kind === "class" || kind === "type" || (kind === "namespace" && rules.tablesAreTypes),
      block: agent?.type === "trait" || (agent?.type === "impl" && agent.name.includes(" for ")),
      use: kind === "class" || (kind === undefined && !agent),
    }[rules.boundBy];
    if (!isType || name === "" || name === EXPORTS) return undefined;
    const holder: Holder = {
      path,
      name,
      agent,
      members: new Map(),
      marks: marksOf(name),
      hasBases: Object.hasOwn(outline.types, name) || Object.hasOwn(references.local.types, name) || parents.has(name),
      parents: parents.get(name),
      isDeclaredTwice: (name.includes("#") || definitions.has(`${name}#2`)) && !marksOf(name).includes("unshared"),
    };
    holders.set(name, holder);
    return holder;
  }

  for (const name of new Set([...definitions.keys(), ...byName.keys()])) holderNamed(name);
  for (const agent of agents) {
    if (agent.type !== "method" && agent.type !== "function") continue;
    const owner = rules.boundBy === "block" ? byId.get(agent.parentId ?? "")?.qualifiedName : ownerOf(agent);
    const members = holderNamed(owner ?? "")?.members;
    // Overloads come before their function, and a setter after its getter.
    const isTaken = members?.has(agent.name) && !agent.shape?.overloads;
    const key = rules.parameters === "overloaded" ? `${agent.name}(${agent.shape?.overload})` : agent.name;
    if (!isTaken) members?.set(key, { known: knownOf(agent), agent, marks: marksOf(agent.qualifiedName) });
  }
  for (const qualifiedName of [...Object.keys(outline.aliases), ...definitions.keys(), ...marks.keys()]) {
    const name = qualifiedName.slice(qualifiedName.lastIndexOf(".") + 1);
    const members = holders.get(ownerOf({ name, qualifiedName }))?.members;
    if (!members || members.has(name) || /#\d+$/.test(name)) continue;
    if (rules.parameters === "overloaded" && !marksOf(qualifiedName).includes("supplied")) continue;
    const known = { id: selectorOf({ path, qualifiedName }), path, name, qualifiedName, signature: name, shape: null };
    members.set(name, { known, agent: undefined, marks: marksOf(qualifiedName) });
  }
  return holders;
}

/** There are several only where methods have overloads. */
export function membersNamed({ members }: Holder, name: string): Member[] {
  return [...members.values()].filter(({ known }) => known.name === name);
}

export function knownOf({ id, name, qualifiedName, path, signature, shape }: Known): Known {
  return { id, name, qualifiedName, path, signature, shape };
}

/** `Box` of `Box.size` and of `Box.size#2`. */
export function ownerOf({ name, qualifiedName }: Pick<Known, "name" | "qualifiedName">): string {
  return familyOf({ name, qualifiedName }).slice(0, -name.length - 1);
}
