import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Driver, Turn } from "../driver.ts";

/** What is particular to one program that speaks the Agent Client Protocol. */
export interface AcpAgent extends Omit<Driver, "runTurn"> {
  command: string[];
  /** Whole sentences, for errors. */
  howToInstall: string;
  howToLogIn: string;
  /** Added to the turn's environment. */
  env?(turn: Turn): NodeJS.ProcessEnv;
  /** For an agent whose sessions have no option that chooses the model. */
  modelFlag?: string;
  /** Fills in what the agent's tool calls leave out. */
  complete?(call: ToolCallUpdate): ToolCallUpdate;
}
