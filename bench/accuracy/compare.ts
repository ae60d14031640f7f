import type { Construct } from "../../packages/swarm/src/analysis/model/construct.ts";
import { folderOf } from "../../packages/swarm/src/analysis/model/paths.ts";
import type { FolderIndex } from "./index-folder.ts";

export const GROUPS = ["function", "type", "method"] as const;
type Group = (typeof GROUPS)[number];

interface Place {
  path: string;
  name: string;
  /** Of the name. */
  line: number;
}

/** What an oracle prints. */
export interface Truth {
  /** The files that it could parse, and those of them whose references it lists. */
  files: string[];
  sampled: string[];
  definitions: (Place & { group: Group; startLine: number; endLine: number })[];
  /** `column` counts bytes. `targets` is null where the oracle cannot tell. */
  references: (Place & { column: number; targets: Place[] | null })[];
}

export interface Score {
  right: number;
  wrong: string[];
  missed: string[];
  /** Edges from a name that the oracle cannot resolve. They count neither way. */
  undecided: number;
}

const keyOf = ({ path, name, line }: Place) => `${path}:${line} ${name}`;
const placeOf = (path: string, { name, nameLine }: Construct) => keyOf({ path, name, line: nameLine });

/** Which of the oracle's definitions were found, with the same lines, and what was found besides. */
export function compareDefinitions(index: FolderIndex, truth: Truth) {
  const ours = new Map<string, Construct>();
  for (const path of truth.files) {
    for (const construct of index.files.get(path)?.constructs ?? []) {
      if (construct.type !== "file" && construct.type !== "import") ours.set(placeOf(path, construct), construct);
    }
  }
  const missed: string[] = [];
  const misplaced: string[] = [];
  for (const definition of truth.definitions) {
    const found = ours.get(keyOf(definition));
    if (!found) missed.push(keyOf(definition));
    else if (found.startLine !== definition.startLine || found.endLine !== definition.endLine) {
      misplaced.push(
        `${keyOf(definition)}: ${found.startLine}-${found.endLine}, not ${definition.startLine}-${definition.endLine}`,
      );
    }
  }
  const known = new Set(truth.definitions.map(keyOf));
  return { missed, misplaced, extra: [...ours.keys()].filter((key) => !known.has(key)) };
}

/** Compares pairs of a construct and a definition that it refers to, by the kind of definition. */
export function compareEdges(index: FolderIndex, truth: Truth, certainOnly: boolean): Record<Group, Score> {
  const groups = new Map(truth.definitions.map((definition) => [keyOf(definition), definition.group]));
  // A getter and its setter, or the versions of a function for two platforms, count as one.
  const names = new Map<string, string>();
  for (const [path, { constructs }] of index.files) {
    const scope = path.endsWith(".go") ? folderOf(path) : path.replace(/^(nt|posix)path\.py$/, "os.path");
    for (const each of constructs)
      names.set(placeOf(path, each), `${scope}::${each.qualifiedName.replace(/#\d+$/, "")}`);
  }
  const nameOf = (place: string) => names.get(place) ?? place;
  const seen = new Set<string>();
  const blank = (): Score => ({ right: 0, wrong: [], missed: [], undecided: 0 });
  const scores = { function: blank(), type: blank(), method: blank() };
  const expected = new Map<string, { group: Group; line: number }>();
  const undecided = new Set<string>();
  for (const { path, name, line, column, targets } of truth.references) {
    const from = `${path}#${innermost(index.files.get(path)?.constructs ?? [], line, column)}`;
    if (!targets) undecided.add(`${from} ${name}`);
    for (const target of targets ?? []) {
      const group = groups.get(keyOf(target));
      if (group) expected.set(`${from} -> ${nameOf(keyOf(target))}`, { group, line });
    }
  }

  for (const path of truth.sampled) {
    for (const edge of index.edges.get(path) ?? []) {
      const target = index.files.get(edge.toPath)?.constructs.find((each) => each.qualifiedName === edge.toName);
      const group = target && groups.get(placeOf(edge.toPath, target));
      if (!group || (certainOnly && !edge.certain)) continue;
      const pair = `${path}#${edge.from} -> ${nameOf(placeOf(edge.toPath, target))}`;
      if (seen.has(pair)) continue;
      seen.add(pair);
      const name = edge.written.split(/[.:]/).at(-1);
      if (expected.delete(pair)) scores[group].right++;
      // No oracle takes a call of a class for a reference to its constructor.
      else if (/^__(init|new)__$/.test(target.name) && name !== target.name) continue;
      else if (undecided.has(`${path}#${edge.from} ${name}`)) scores[group].undecided++;
      else scores[group].wrong.push(`${pair} (line ${edge.line}, ${edge.written}${edge.certain ? "" : ", likely"})`);
    }
  }
  for (const [pair, { group, line }] of expected) scores[group].missed.push(`${pair} (line ${line})`);
  return scores;
}

function innermost(constructs: Construct[], line: number, column: number): number {
  return Math.max(
    0,
    constructs.findLastIndex(
      (each) =>
        (each.startLine < line || (each.startLine === line && each.startColumn <= column)) &&
        (each.endLine > line || (each.endLine === line && each.endColumn > column)),
    ),
  );
}
