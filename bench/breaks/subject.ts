// One project under test: its download, its mutations, its compiler, and a repository for Remora to check.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Sandbox, TestProject } from "@remora/test-kit/sandbox";
import { cached } from "./cache.ts";
import { BREAKING, type CompilerError, type Language, type Project } from "./language.ts";
import { listMutations, type Mutation } from "./mutations.ts";
import { Oracle } from "./oracle.ts";

/** How many confirmed breaks of each kind a project gives, if it has them. */
const WANTED_BREAKS = 6;
const TRIES_FOR_EACH = 3;

export interface Subject {
  mutations: Map<string, Mutation[]>;
  oracle: Oracle;
  /** Commits the unmutated project in a new repository. */
  checkOut(root: string): TestProject;
}

export async function openSubject(language: Language, project: Project, seed: string, box: Sandbox): Promise<Subject> {
  const key = `${language.grammar}/${project.name.replaceAll("/", "+")}@${project.version}`;
  const source = await cached(`projects/${key}`, (path) => {
    mkdirSync(path);
    return language.download(project, path);
  });
  const oracle = new Oracle(language, { key, source, copy: join(box.dir, "compiled") });
  box.defer(() => oracle.close());
  return {
    mutations: await listMutations(language, source, seed),
    oracle,
    checkOut(root) {
      const repository = new TestProject(root, box.env);
      cpSync(source, root, { recursive: true });
      repository.git("init", "-q");
      repository.commit("Unmutated");
      return repository;
    },
  };
}

/** The first mutations of a kind that turn out as they were meant: with new errors, or with none. */
export async function* confirmed(
  { mutations, oracle }: Subject,
  kind: string,
  wantedHarmless: number,
): AsyncIterable<{ mutation: Mutation; errors: CompilerError[] }> {
  const breaking = kind in BREAKING;
  let wanted = breaking ? WANTED_BREAKS : wantedHarmless;
  for (const mutation of mutations.get(kind)?.slice(0, wanted * TRIES_FOR_EACH) ?? []) {
    const errors = await oracle.newErrors(mutation);
    if (errors.length > 0 !== breaking) continue;
    yield { mutation, errors };
    if (--wanted === 0) return;
  }
}
