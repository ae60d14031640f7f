import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  type McpServer,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { RemoraError } from "@remora/protocol";
import * as z from "zod";
import { writeWhole } from "../../store/files.ts";
import type { Turn } from "../driver.ts";
import type { AcpAgent } from "./agent.ts";
import { needsLogin } from "./process.ts";

const FILE = "acp.json";
const storedSchema = z.object({ format: z.literal(1), session_id: z.string(), cost_usd: z.number() });

export interface Session extends NewSessionResponse {
  isContinued: boolean;
  /** What its earlier turns cost, by the agent's account. */
  usd: number;
}

/** Continues the task's conversation if the agent can, and else begins one. */
export async function openSession(
  peer: ClientContext,
  agent: AcpAgent,
  turn: Turn,
  mcpServers: McpServer[],
): Promise<Session> {
  const { protocolVersion, agentCapabilities = {} } = await peer.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const versions = `version ${protocolVersion} of ACP, and Remora speaks version ${PROTOCOL_VERSION}`;
    throw new RemoraError("agent_failed", `${agent.title} speaks ${versions}.`);
  }
  const session = (await continueSession(peer, agentCapabilities, turn, mcpServers)) ?? {
    ...(await peer.request("session/new", { cwd: turn.cwd, mcpServers })),
    isContinued: false,
    usd: 0,
  };
  if (turn.model !== null && !agent.modelFlag) await chooseModel(peer, session, agent.title, turn.model);
  return session;
}

export function storeSession({ conversation: { folder } }: Turn, sessionId: string, usd: number): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeWhole(join(folder, FILE), JSON.stringify({ format: 1, session_id: sessionId, cost_usd: usd }));
}

function storedSession({ conversation: { folder } }: Turn): z.infer<typeof storedSchema> | undefined {
  try {
    return storedSchema.parse(JSON.parse(readFileSync(join(folder, FILE), "utf8")));
  } catch {
    return undefined;
  }
}

async function continueSession(
  peer: ClientContext,
  { sessionCapabilities, loadSession }: AgentCapabilities,
  turn: Turn,
  mcpServers: McpServer[],
): Promise<Session | undefined> {
  const stored = storedSession(turn);
  if (!stored || !(sessionCapabilities?.resume || loadSession)) return undefined;
  const params = { sessionId: stored.session_id, cwd: turn.cwd, mcpServers };
  try {
    const method = sessionCapabilities?.resume ? "session/resume" : "session/load";
    const opened = await peer.request<LoadSessionResponse | null>(method, params);
    return {
      configOptions: opened?.configOptions,
      sessionId: stored.session_id,
      isContinued: true,
      usd: stored.cost_usd,
    };
  } catch (error) {
    if (error instanceof RequestError && !needsLogin(error)) return undefined;
    throw error;
  }
}

async function chooseModel(peer: ClientContext, session: Session, title: string, model: string): Promise<void> {
  const option = session.configOptions?.find(({ category }) => category === "model");
  if (option?.type !== "select")
    throw new RemoraError("model_not_found", `${title} offers no choice of model. Start the task without --model.`);
  if (option.currentValue === model) return;
  try {
    await peer.request("session/set_config_option", {
      sessionId: session.sessionId,
      configId: option.id,
      value: model,
    });
  } catch (cause) {
    if (!(cause instanceof RequestError)) throw cause;
    const offered = option.options.flatMap((choice) => ("group" in choice ? choice.options : [choice]));
    const advice = `Resume the task with --model and one of: ${offered.map(({ value }) => value).join(", ")}.`;
    throw new RemoraError("model_not_found", `${title} refused the model "${model}". ${advice}`, { cause });
  }
}
