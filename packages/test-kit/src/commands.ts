import { join } from "node:path";
import { execa } from "execa";
import { CHECKOUT, type Sandbox } from "./sandbox.ts";

export const REMORA = join(CHECKOUT, "apps/cli/bin/remora.js");

export interface Outcome {
  stdout: string;
  stderr: string;
  exitCode?: number;
}

/** Runs the built `remora` in the sandbox. A failure is returned, not thrown. */
export function remora(
  box: Sandbox,
  args: string[],
  options: { cwd?: string; env?: Record<string, string>; input?: string } = {},
): Promise<Outcome> {
  const { cwd = box.dir, env, input = "" } = options;
  return execa(process.execPath, [REMORA, ...args], {
    cwd,
    env: { ...box.env, ...env },
    input,
    extendEnv: false,
    reject: false,
  });
}
