import { loadConfig } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import { withDaemon } from "./daemon.ts";
import { isWired, planSetup } from "./plan.ts";
import type { Finding, Machine, Target } from "./target.ts";
import { TARGETS } from "./targets/index.ts";
import { launchers } from "./targets/launchers.ts";

/** What is wired, what is not, and how to mend it. It changes no file of the user's. */
export async function diagnose(machine: Machine): Promise<(Finding & { target: string })[]> {
  const checks: [string, () => Promise<Finding[]>][] = [
    ["config", async () => checkConfig(machine)],
    [launchers.name, async () => (await launchers.check?.(machine)) ?? []],
    ...TARGETS.map((target): [string, () => Promise<Finding[]>] => [target.name, () => checkTarget(machine, target)]),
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
  if (paths)
    return [{ level: "problem", text: `${wired ? "incomplete or out of date" : "not wired"} in ${paths}`, fix }];
  const findings = (await target.check?.(machine)) ?? [];
  return findings.length > 0 ? findings : [{ level: "ok", text: target.summary }];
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
