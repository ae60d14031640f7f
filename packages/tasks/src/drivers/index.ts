import type { TasksConfig } from "@remora/protocol";
import { claudeDriver } from "./claude/driver.ts";
import type { Driver } from "./driver.ts";

export function driverOf(config: TasksConfig): Driver {
  return claudeDriver(config.executable);
}
