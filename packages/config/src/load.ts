import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Config, configSchema } from "@remora/protocol";
import { keySchemas, readConfigFile, type Setting } from "./config-file.ts";
import { configHome } from "./paths.ts";
import type { Project } from "./project.ts";
import { isTrusted } from "./trust.ts";

/** None of these can run a program, spend money, send code somewhere or choose where files are written. */
const HARMLESS_KEYS = new Set(["daemon.log_level", "swarm.auto_reconcile"]);

export interface LoadedConfig {
  /** Always usable: whatever is wrong or untrusted is left at its default. */
  config: Config;
  /** Whether the project's own remora.yaml, personas and Claude settings apply. */
  trusted: boolean;
  /** Settings that could not be read. Nothing that sends code or spends money should run while there are any. */
  errors: string[];
  /** Settings that were passed over, and why. */
  notices: string[];
  /** @internal Whether any setting of the model applies, as opposed to its defaults alone. */
  namesModel?: boolean;
}

export function userConfigPath(env: NodeJS.ProcessEnv): string {
  return join(configHome(env), "remora.yaml");
}

/** Reads the user's remora.yaml, then the project's over it, key by key. */
export function loadConfig(env: NodeJS.ProcessEnv, project?: Project): LoadedConfig {
  const { settings, errors, warnings: notices } = readConfigFile(userConfigPath(env));
  const trusted = project !== undefined && isTrusted(env, project);
  const projectPath = project && join(project.root, "remora.yaml");
  if (projectPath && projectPath !== userConfigPath(env)) {
    const own = readConfigFile(projectPath);
    // Trust covers the text of remora.yaml, and not the grammars that it could name.
    const grammars = own.settings.find((setting) => nameOf(setting) === "swarm.languages");
    if (grammars) notices.push(`${grammars.place}: swarm.languages is ignored here. Set it in ${userConfigPath(env)}.`);
    const allowed = own.settings.filter((setting) => setting !== grammars);
    const ignored = allowed.filter((setting) => !trusted && !isHarmless(setting));
    settings.push(...allowed.filter((setting) => !ignored.includes(setting)));
    errors.push(...own.errors);
    notices.push(...own.warnings);
    if (ignored.length > 0) {
      const keys = ignored.map(nameOf).join(", ");
      notices.push(`${projectPath} is not trusted, so this is ignored: ${keys}. Read it, then run \`remora trust\`.`);
    }
  }

  const merged: Record<string, Record<string, unknown>> = {};
  for (const setting of settings) {
    const outcome = validate(setting, env);
    if ("problem" in outcome) errors.push(`${setting.place}: ${nameOf(setting)}: ${outcome.problem}`);
    else merged[setting.section] = { ...merged[setting.section], [setting.key]: outcome.value };
  }
  const config = configSchema.parse(merged);
  for (const language of Object.values(config.swarm.languages)) {
    language.grammar = besideUserConfig(env, language.grammar);
    language.query = besideUserConfig(env, language.query);
  }
  return { config, trusted, errors, notices, namesModel: "model" in merged };
}

function besideUserConfig(env: NodeJS.ProcessEnv, path: string): string {
  return path.startsWith("~/") ? join(env.HOME ?? homedir(), path.slice(2)) : resolve(configHome(env), path);
}

/** Any project may switch feedback off, but only a trusted one may switch on what the user has switched off. */
function isHarmless(setting: Setting): boolean {
  return HARMLESS_KEYS.has(nameOf(setting)) || (setting.section === "feedback" && setting.value === false);
}

function validate({ section, key, value }: Setting, env: NodeJS.ProcessEnv): { value: unknown } | { problem: string } {
  const schema = keySchemas(section)?.[key];
  let candidate = value;
  // Other sections hold shell commands, which expand variables themselves.
  if (typeof value === "string" && ["daemon", "model", "swarm"].includes(section)) {
    const variable = /\$\{(\w+)\}/g;
    const unset = [...value.matchAll(variable)].find(([, name = ""]) => env[name] === undefined);
    if (unset) return { problem: `the environment variable ${unset[1]} is not set where Neovim or the command runs` };
    candidate = value.replace(variable, (_, name: string) => env[name] ?? "");
  }
  const result = schema?.safeParse(candidate);
  if (!result || result.success) return { value: candidate };
  // A key with nothing after it means its default.
  if (candidate === null) return { value: undefined };
  const meant = otherReadings(candidate).find((other) => schema?.safeParse(other).success);
  if (meant !== undefined) return { value: meant };
  const issues = result.error.issues.map(({ path, message }) =>
    path.length ? `${path.join(".")}: ${message}` : message,
  );
  return { problem: issues.join("; ") };
}

/** What a value of the wrong type may have meant: YAML 1.1's `yes`, a number in quotes, or a name made of digits. */
function otherReadings(value: unknown): unknown[] {
  if (typeof value === "number") return [String(value)];
  if (typeof value !== "string") return [];
  if (/^(yes|on|true|no|off|false)$/i.test(value)) return [/^(yes|on|true)$/i.test(value)];
  return /^\d+(\.\d+)?$/.test(value) ? [Number(value)] : [];
}

function nameOf({ section, key }: Setting): string {
  return `${section}.${key}`;
}
