import type { ContractFacts, Handover, Mark } from "../model/contracts.ts";
import type { Term } from "./scope.ts";
import type { Node } from "./syntax-tree.ts";

interface NotedHandover {
  from: number;
  value: Term;
  to: Term;
  node: Node;
  argument?: number;
}

/** How what a walk has noted becomes facts. */
export interface Packer {
  /** The number of a term's trail, or -1 if it cannot lead into the project. */
  trailOf(term: Term): number;
  constructOf(draft: number): number;
  placeOf(node: Node): [line: number, column: number];
}

/** `ContractFacts` in the making. */
export class ContractNotes {
  readonly parents: ContractFacts["parents"] = [];
  readonly handovers: NotedHandover[] = [];
  readonly parameters: [name: string, types: Term[]][] = [];
  readonly #marks: ContractFacts["marks"] = [];

  mark(qualifiedName: string, mark: Mark): void {
    this.#marks.push([qualifiedName, mark]);
  }

  /** Undefined for a file that says nothing of contracts. */
  pack({ trailOf, constructOf, placeOf }: Packer): ContractFacts | undefined {
    const handovers = new Map<string, Handover>();
    for (const { from, node, argument, ...terms } of this.handovers) {
      const value = trailOf(terms.value);
      const to = value < 0 ? -1 : trailOf(terms.to);
      const key = `${from} ${value} ${to} ${argument}`;
      if (to < 0 || to === value || handovers.has(key)) continue;
      const handover: Handover = [constructOf(from), value, to, ...placeOf(node)];
      if (argument !== undefined) handover.push(argument);
      handovers.set(key, handover);
    }
    const parameters = this.parameters
      .map(([name, types]): [string, number[]] => [name, types.map(trailOf)])
      .filter(([, types]) => types.some((trail) => trail >= 0));
    const facts = { marks: this.#marks, parents: this.parents, handovers: [...handovers.values()], parameters };
    return Object.values(facts).some((list) => list.length > 0) ? facts : undefined;
  }
}
