import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";

const LOGIN_VARIABLE =
  /^(ANTHROPIC_|AWS_|CLOUD_ML_|GOOGLE_|VERTEX_|CLAUDE_CODE_(USE_|SKIP_\w+_AUTH|OAUTH_|CLIENT_|DISABLE_NONESSENTIAL)|DISABLE_(TELEMETRY|ERROR_REPORTING)|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)/i;

const command = z.string().optional();
const loginSchema = z.object({
  apiKeyHelper: command,
  proxyAuthHelper: command,
  awsAuthRefresh: command,
  awsCredentialExport: command,
  gcpAuthRefresh: command,
  env: z
    .record(z.string(), z.coerce.string())
    .transform((env) => Object.fromEntries(Object.entries(env).filter(([name]) => LOGIN_VARIABLE.test(name))))
    .optional(),
});

/** The part of the user's Claude Code settings that says how to reach a model: a gateway, a cloud, a key's helper. */
export function loginSettings(env: NodeJS.ProcessEnv): z.infer<typeof loginSchema> {
  const folder = env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude");
  try {
    return loginSchema.parse(JSON.parse(readFileSync(join(folder, "settings.json"), "utf8").trim()));
  } catch {
    // Headless Claude Code passes over a missing or broken settings file too.
    return {};
  }
}
