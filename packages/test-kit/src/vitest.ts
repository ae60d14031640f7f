import { onTestFinished } from "vitest";
import { Sandbox } from "./sandbox.ts";

/** A sandbox that is disposed of when the running test ends. */
export function sandbox(): Sandbox {
  const box = new Sandbox();
  onTestFinished(() => box.dispose());
  return box;
}

/** Until the running test ends, this process takes the paths that Remora has for macOS. */
export function imitateMacos(): void {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "darwin" });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: platform }));
}
