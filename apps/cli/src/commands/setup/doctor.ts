import { diagnose, withAgentVersions } from "@remora/setup";
import { plural, print, printJson, printTable } from "../../output.ts";
import { checkDatabase } from "./check-database.ts";
import { checkModel } from "./check-model.ts";
import { thisMachine } from "./machine.ts";

const SIGNS = { ok: "ok", note: "-", problem: "FIX" };

export async function runDoctor({ json }: { json?: boolean }): Promise<void> {
  const findings = await diagnose(await withAgentVersions(thisMachine()), [
    ["database", async () => checkDatabase(process.env)],
    ["model", () => checkModel(process.env)],
  ]);
  const problems = findings.filter(({ level }) => level === "problem").length;
  if (problems > 0) process.exitCode = 1;
  if (json) return printJson({ ok: problems === 0, findings });
  printTable(
    findings.flatMap(({ level, target, text, fix }) => [
      [SIGNS[level], target, text],
      ...(fix ? [["", "", `→ ${fix}`]] : []),
    ]),
  );
  print(problems > 0 ? `\n${plural(problems, "problem")}.` : "\nNo problems.");
}
