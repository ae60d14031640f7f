import { loadConfig } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import { checkVersion } from "./agent-versions.ts";
import { withDaemon } from "./daemon.ts";
import { isWired, planSetup } from "./plan.ts";
import type { Finding, Machine, Target } from "./target.ts";
import { TARGETS } from "./targets/index.ts";
import { launchers } from "./targets/launchers.ts";

export type Check = [name: string, run: () => Promise<Finding[]>];

/** What is wired, what is not, and how to mend it. It changes no file of the user's. */
export async function diagnose(machine: Machine, others: Check[]): Promise<(Finding & { target: string })[]> {
  const checks: Check[] = [
    ["config", async () => checkConfig(machine)],
    ...others,
    [launchers.name, async () => (await launchers.check?.(machine)) ?? []],
    ...TARGETS.map((target): Check => [target.name, () => checkTarget(machine, target)]),
    ["daemon", () => checkDaemon(machine)],
  ];
  const findings = [];
  for (const [target, check] of checks) {
    const found = await check().catch((error): Finding[] => [{ level: "problem", text: errorMessage(error) }]);
    findings.push(...found.map((finding) => ({ target, ...finding })));
  }
  return findings;
}

function checkConfig({ env }: Machine): Finding[] {
  const { errors, notices } = loadConfig(env);
  return [
    ...errors.map((text): Finding => ({ level: "problem", text })),
    ...notices.map((text): Finding => ({ level: "note", text })),
  ];
}

async function checkTarget(machine: Machine, target: Target): Promise<Finding[]> {
  const fix = `remora setup ${target.name}`;
  const wired = isWired(machine, target);
  if (!wired && (target.isOptional || !target.isFound))
    return [{ level: "note", text: `optional, and not set up: ${target.summary}`, fix }];
  if (!wired && !target.isFound?.(machine)) return [{ level: "note", text: "not installed" }];
  const { changes, problems } = planSetup(machine, target, "install");
  if (problems.length > 0)
    return problems.map((text) => ({ level: "problem", text, fix: `mend the file, then: ${fix}` }));
  const paths = changes.map(({ rule }) => rule.path).join(", ");
  if (paths && !target.hasOtherWays) {
    const text = target.whyOutdated?.(machine) ?? `${wired ? "incomplete or out of date" : "not wired"} in ${paths}`;
    return [{ level: "problem", text, fix }];
  }
  const findings = [...((await target.check?.(machine)) ?? []), ...checkVersion(machine, target.name)];
  if (findings.some(({ level }) => level !== "note")) return findings;
  const version = machine.agentVersions?.[target.name];
  return [{ level: "ok", text: `${target.summary}${version ? `, for version ${version}` : ""}` }, ...findings];
}

async function checkDaemon(machine: Machine): Promise<Finding[]> {
  const info = await withDaemon(machine, false, (daemon) => daemon.request("daemon.info", {}));
  if (!info) return [{ level: "ok", text: "not running; the first agent starts it" }];
  const { version } = machine.installation;
  if (info.version !== version) {
    return [
      { level: "problem", text: `it is version ${info.version}, and this is ${version}`, fix: "agent-status stop" },
    ];
  }
  const log = statusLogPath(machine.env);
  return [{ level: "ok", text: `running as process ${info.pid}; it logs problems to ${log}` }];
}
