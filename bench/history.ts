import type { Sandbox, TestProject } from "@remora/test-kit/sandbox";

/** A clone of a repository, and the commits at either end of its last `steps` first-parent steps, oldest first. */
export function cloneHistory(box: Sandbox, source: string, steps: number): { project: TestProject; commits: string[] } {
  const project = box.project({}, { git: false });
  project.git("clone", "-q", source, ".");
  const commits = project.git("rev-list", "--first-parent", `--max-count=${steps + 1}`, "HEAD").split("\n");
  return { project, commits: commits.reverse() };
}
