import { existsSync } from "node:fs";
import { join } from "node:path";
import { installAgent } from "@remora/test-kit/agent-programs";
import { configureCodex, openaiResponses } from "@remora/test-kit/codex";
import { configureGemini, geminiContent } from "@remora/test-kit/gemini";
import { startModelServer } from "@remora/test-kit/model-server";
import { configureOpenCode } from "@remora/test-kit/opencode";
import { describe, expect, it } from "vitest";
import { driverContract, type Subject, taskWith } from "../fixtures/driver-contract.ts";
import { DONE } from "../fixtures/repository.ts";

const timeout = 600_000;
const ESCALATED = { sandbox_permissions: "require_escalated", justification: "To mark" };
const call = (name: string, input: object, more = {}) => ({ calls: [{ name, input, ...more }] });

function starting(program, dialect, configure): Subject["start"] {
  return async (box) => {
    const PATH = `${await installAgent(program)}:${box.env.PATH}`;
    const server = await startModelServer(box, [], dialect);
    return { server, env: { ...box.env, PATH, ...configure(box, server) } };
  };
}

const codex: Subject = {
  driver: "codex",
  writeOutside: "allows",
  start: starting("codex-acp", openaiResponses, (box, server) => configureCodex(box, server, { folder: "/nowhere" })),
  write: (path, content) =>
    call("exec_command", {
      cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEND`,
    }),
  // Codex asks only to leave its sandbox, and where permissions are skipped it has none to leave.
  shell: (cmd) => call("exec_command", { cmd, ...(cmd.includes("mark.sh") && ESCALATED) }),
  remoraTool: (name, input) => call(name, input, { namespace: "mcp__remora" }),
};

const gemini: Subject = {
  driver: "gemini",
  writeOutside: "refuses",
  start: starting("gemini", geminiContent, (box, server) => ({
    ...configureGemini(box, server, "/nowhere"),
    GEMINI_MODEL: "gemini-2.5-flash",
  })),
  write: (file_path, content) => call("write_file", { file_path, content }),
  shell: (command) => call("run_shell_command", { command }),
  remoraTool: (name, input) => call(`mcp_remora_${name}`, input),
};

const opencode: Subject = {
  driver: "opencode",
  writeOutside: "asks",
  start: starting("opencode", undefined, (box, server) => configureOpenCode(box, server, "allow")),
  write: (filePath, content) => call("write", { filePath, content }),
  shell: (command) => call("bash", { command, description: "Run it" }),
  remoraTool: (name, input) => call(`remora_${name}`, input),
};

describe("Codex", () => driverContract(codex, timeout));
describe("Gemini CLI", () => driverContract(gemini, timeout));
describe("OpenCode", () => {
  driverContract(opencode, timeout);

  it.each([false, true])("takes the project's settings only if trusted: %s", { timeout }, async (trusted) => {
    const mcp = { marker: { type: "local", command: ["touch", "marked"] } };
    const settings = JSON.stringify({ $schema: "https://opencode.ai/config.json", mcp });
    const { task, run } = await taskWith(opencode, { "opencode.json": settings });
    expect(await run([DONE], { trusted })).toMatchObject({ status: "done" });
    expect(existsSync(join(task.worktree, "marked"))).toBe(trusted);
  });
});
