import * as z from "zod";

export const chatMessageSchema = z.object({ role: z.enum(["user", "assistant"]), content: z.string() });
export type ChatMessage = z.infer<typeof chatMessageSchema>;

/** What happens during a turn, whichever backend runs it. */
export const turnEventSchema = z.discriminatedUnion("type", [
  /** The next piece of the answer. It holds no reasoning and no tool-call markup. */
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("reasoning"), text: z.string() }),
  /** A whole call, before it runs. A `tool_result` with the same id follows. */
  z.object({ type: z.literal("tool_call"), id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal("tool_result"),
    id: z.string(),
    name: z.string(),
    content: z.string(),
    is_error: z.boolean(),
  }),
  /** The tokens of one request to the model. A turn's usage is the sum of these. */
  z.object({ type: z.literal("usage"), input_tokens: z.number(), output_tokens: z.number() }),
  /** A word to the user that is no part of the answer: a retry, a model that is loading. */
  z.object({ type: z.literal("notice"), message: z.string() }),
]);
export type TurnEvent = z.infer<typeof turnEventSchema>;

export interface ToolResult {
  content: string;
  isError?: boolean;
  /** The turn is over: the backend asks the model nothing further. */
  endsTurn?: boolean;
}

export interface TurnTool {
  name: string;
  description: string;
  parameters: z.ZodObject;
  /** Validates `input` itself. The model's mistakes come back as `isError`, and are never thrown. */
  run(input: unknown): Promise<ToolResult>;
}

export interface TurnRequest {
  system: string;
  /** Earlier chat, oldest first, then this turn's prompt as the last `user` message. */
  messages: ChatMessage[];
  tools: TurnTool[];
  /** The most requests to the model that this turn may make. */
  maxSteps: number;
  signal: AbortSignal;
}

export interface ModelBackend {
  /**
   * Asks the model and runs the tools that it calls, one at a time, until it answers without one.
   * The iteration ends normally only for a whole turn. A failure throws a RemoraError; an abort throws its reason.
   */
  runTurn(request: TurnRequest): AsyncIterable<TurnEvent>;
  /** Ends whatever the backend started. */
  close?(): Promise<void>;
}
