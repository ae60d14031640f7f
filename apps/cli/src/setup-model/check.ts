import { tmpdir } from "node:os";
import { createBackend } from "@remora/models";
import { errorCode, type ModelBackend, type ModelConfig, RemoraError, type TurnTool } from "@remora/protocol";
import * as z from "zod";
import { showWhile } from "./dialog.ts";
import type { Settings } from "./save.ts";

const CHECK_SECONDS = 180;

/** Tries a choice, and returns the further settings that it needs. */
export type Check = (choice: Settings) => Promise<Settings>;

/**
 * Has the model call one tool and read its result, since many servers refuse only that second request.
 * Returns the way of offering tools that worked, if any did.
 */
export function checkModel(config: ModelConfig): Promise<ModelConfig["tool_calls"] | undefined> {
  // The other backends find the way by themselves.
  const ways = config.backend === "openai" ? (["native", "text"] as const) : (["native"] as const);
  return showWhile("Checking that the model can call a tool", async (report) => {
    for (const tool_calls of ways) {
      if (tool_calls === "text") report("trying with the tools described in the prompt");
      const backend = await createBackend({ ...config, tool_calls }, { cwd: tmpdir(), env: process.env });
      if (await callsTool(backend, report)) return tool_calls;
    }
    return undefined;
  });
}

async function callsTool(backend: ModelBackend, report: (detail: string) => void): Promise<boolean> {
  let wasCalled = false;
  const parameters = z.object({ text: z.string() });
  const remember: TurnTool = {
    name: "remember",
    description: "Save a note.",
    parameters,
    async run(input) {
      if (!parameters.safeParse(input).success) return { content: "Give the note as text.", isError: true };
      wasCalled = true;
      return { content: "Saved." };
    },
  };
  const signal = AbortSignal.timeout(CHECK_SECONDS * 1000);
  try {
    const messages = [{ role: "user" as const, content: 'Call the tool remember with the text "ready".' }];
    for await (const event of backend.runTurn({
      system: "You use tools.",
      messages,
      tools: [remember],
      maxSteps: 2,
      signal,
    })) {
      if (event.type === "notice") report(event.message);
    }
  } catch (error) {
    if (signal.aborted)
      throw new RemoraError("timeout", `The model gave no answer in ${CHECK_SECONDS} seconds. Try a smaller one.`);
    if (errorCode(error) === "model_tools") return false;
    if (errorCode(error) !== "too_many_steps") throw error;
  } finally {
    await backend.close?.();
  }
  return wasCalled;
}
