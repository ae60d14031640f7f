// Checks each commit of a history against its parent. If they all built, each break reported is a false alarm.
import { Sandbox } from "@remora/test-kit/sandbox";
import { cloneHistory } from "../history.ts";
import { percentile } from "../measure.ts";
import { type Answer, check, describeEntry } from "./check.ts";

export async function replay(source: string, steps: number): Promise<void> {
  const box = new Sandbox();
  const answers: Answer[] = [];
  try {
    const { project, commits } = cloneHistory(box, source, steps);
    for (const [index, commit] of commits.slice(1).entries()) {
      const answer = await check(project.root, box.env, commits[index] ?? "", commit);
      for (const entry of answer.broken) console.log(`${commit.slice(0, 8)} ${describeEntry(entry)}`);
      answers.push(answer);
    }
  } finally {
    await box.dispose();
  }
  const count = (suits: (answer: Answer) => boolean): number => answers.filter(suits).length;
  const times = answers.map(({ milliseconds }) => milliseconds);
  console.log(`
Of ${answers.length} commits:
  with a false alarm:        ${count(({ broken }) => broken.length > 0)}
  with a certain one:        ${count(({ broken }) => broken.some(({ certain }) => certain))}
  with something unchecked:  ${count(({ unchecked }) => unchecked.length > 0)}
Median time of a check: ${Math.round(percentile(times, 50))} ms`);
}
