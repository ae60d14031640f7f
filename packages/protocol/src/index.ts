export type {
  Agent,
  AgentDetail,
  AgentState,
  AgentStatus,
  Diagnostic,
  Link,
  Message,
  NodeType,
  Note,
} from "./agent.ts";
export { type Config, configSchema } from "./config.ts";
export { parseDuration } from "./duration.ts";
export { type ClientMethods, clientMethods, type EditorBuffer } from "./editor.ts";
export { errorCode, errorMessage, RemoraError } from "./error.ts";
export { type HostMethods, hostMethods, type SwarmStatus } from "./host.ts";
export type { Method, MethodTable, ParamsOf, ParsedParamsOf, ResultOf } from "./methods.ts";
export { type ModelConfig, modelConfigSchema } from "./model.ts";
export type { Applied, Change, Proposal, ProposalDetail, TurnResult } from "./proposal.ts";
export {
  type LiveAgent,
  type LiveState,
  type LiveStatus,
  liveStateSchema,
  type StatusConfig,
  type StatusMethods,
  type StatusNotifications,
  statusConfigSchema,
  statusMethods,
  statusNotifications,
  type WaitReason,
} from "./status.ts";
export { type TasksConfig, tasksConfigSchema } from "./tasks.ts";
export type { ChatMessage, ModelBackend, ToolResult, TurnEvent, TurnRequest, TurnTool } from "./turn.ts";
export { decodeUserText } from "./user-text.ts";
