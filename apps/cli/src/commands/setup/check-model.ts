import { tmpdir } from "node:os";
import { findProject, loadConfig } from "@remora/config";
import { createBackend, describeModel } from "@remora/models";
import { errorMessage, type ModelConfig } from "@remora/protocol";
import type { Finding } from "@remora/setup";

const ANSWER_SECONDS = 30;
const fix = "remora setup model";

/** Tries the model that a chat in this folder would use. A list of models would prove neither the key nor the name. */
export async function checkModel(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const { config, errors, namesModel } = loadConfig(env, findProject(process.cwd()));
  const name = describeModel(config.model);
  // The setting that could not be read may be the one that says where to send a request.
  if (errors.length > 0) return [{ level: "problem", text: `no turn runs until this is mended: ${errors.join("; ")}` }];
  if (!namesModel) return [{ level: "note", text: `none is chosen, so a chat fails unless there is ${name}`, fix }];
  const signal = AbortSignal.timeout(ANSWER_SECONDS * 1000);
  try {
    await awaitFirstWord(config.model, env, signal);
    return [{ level: "ok", text: `${name} answers` }];
  } catch (error) {
    const silence = `${name} gave no answer in ${ANSWER_SECONDS} seconds. If it was still loading, try again`;
    return [{ level: "problem", text: signal.aborted ? silence : errorMessage(error), fix }];
  }
}

async function awaitFirstWord(config: ModelConfig, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<void> {
  const backend = await createBackend(config, { cwd: tmpdir(), env });
  const messages = [{ role: "user" as const, content: "Say OK." }];
  try {
    for await (const event of backend.runTurn({ system: "Be brief.", messages, tools: [], maxSteps: 1, signal })) {
      if (event.type === "tool_call" || ("text" in event && event.text.trim())) return;
    }
    throw new Error(`${describeModel(config)} gave an empty answer`);
  } finally {
    await backend.close?.();
  }
}
