import { EDGE_KINDS, type EdgeKind, Mark, type References } from "../model/facts.ts";
import { forEachUse, type Use } from "../model/uses.ts";
import type { FileResolution, Target } from "./file-resolution.ts";
import type { Project } from "./project.ts";

/** All the uses that one construct makes of another. A recursive function has one to itself. */
export interface Edge {
  /** The index of the construct that uses. */
  from: number;
  toPath: string;
  /** A qualified name, or `""` for the file. */
  toName: string;
  /** The strongest of its uses, which also gives `line` and `written`. */
  kind: EdgeKind;
  /** False for a method that was matched by name alone, that several sides of a union have, or whose overloads tie. */
  certain: boolean;
  line: number;
  /** The name as this file spells it, with the word before its dot. */
  written: string;
}

export function findEdges(references: References, file: FileResolution, project: Project): Edge[] {
  const edges = new EdgeList();
  // Every trail is followed, in order, so that the lookups cover all that the file names.
  file.near();
  forEachUse(
    references,
    (trail) => file.valuesOf(trail)[0]?.kind !== "outside" || file.holdersOf(trail)[0]?.kind === "module",
    (use) => {
      const targets = file.targetsOf(use);
      for (const target of targets) edges.add(use.marks & Mark.defines ? { ...use, kind: "inherit" } : use, target);
      if (use.kind !== "import" || targets.length > 0) return;
      // An import of a constant, or of a name that is gone, still depends on its file.
      const isWhole = (references.bases[use.trail] ?? -1) < 0;
      for (const { kind, path, isInstance, depth } of isWhole ? file.valuesOf(use.trail) : file.holdersOf(use.trail)) {
        if (kind !== "module" || isInstance || depth > 0 || !project.has(path)) continue;
        edges.add(use, { path, name: "", certain: true, call: undefined, isImplied: false, isTied: false });
      }
    },
  );
  return edges.all;
}

class EdgeList {
  readonly all: Edge[] = [];
  private readonly byConstruct: Map<string, Edge[]>[] = [];

  add({ from, kind, line, written }: Use, target: Target): void {
    const { path, name } = target;
    const certain = target.certain && !target.isTied;
    const byName = this.byConstruct[from] ?? new Map<string, Edge[]>();
    this.byConstruct[from] = byName;
    const namesakes = byName.get(name) ?? [];
    let edge = namesakes.find(({ toPath }) => toPath === path);
    if (!edge) {
      edge = { from, toPath: path, toName: name, kind, certain, line, written };
      namesakes.push(edge);
      byName.set(name, namesakes);
      this.all.push(edge);
    } else if (kind !== edge.kind && EDGE_KINDS.indexOf(kind) > EDGE_KINDS.indexOf(edge.kind)) {
      Object.assign(edge, { kind, line, written });
    }
    edge.certain ||= certain;
  }
}
