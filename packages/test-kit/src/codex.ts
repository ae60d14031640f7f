import { type Dialect, type ModelServer, textPieces } from "./model-server.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

/** OpenAI's `/v1/responses`, as Codex reads it. */
export const openaiResponses: Dialect = async (reply, _request, response) => {
  const id = crypto.randomUUID();
  const send = (type: string, data: object): unknown =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("response.created", { response: { id } });
  let text = "";
  for await (const piece of textPieces(reply)) text += piece;
  const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
  if (text) send("response.output_item.done", { item: message });
  for (const [index, { name, namespace, input }] of (reply.calls ?? []).entries()) {
    const item = {
      type: "function_call",
      call_id: `call_${id}_${index}`,
      name,
      namespace,
      arguments: JSON.stringify(input),
    };
    send("response.output_item.done", { item });
  }
  send("response.completed", { response: { id, usage: { input_tokens: 10, output_tokens: 10, total_tokens: 20 } } });
  response.end();
};

/** Points the real Codex at a scripted server and at nothing else. Returns the variables that it needs. */
export function configureCodex(
  box: Sandbox,
  server: Pick<ModelServer, "url">,
  { folder, sharedServer = false }: { folder: string; sharedServer?: boolean },
): Record<string, string> {
  const config = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "on-request"

[model_providers.scripted]
name = "scripted"
base_url = "${server.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
metrics_exporter = "none"

[features]
plugins = false
daemon_updates = false
daemon_auto_start = ${sharedServer}

[projects.${JSON.stringify(folder)}]
trust_level = "trusted"
`;
  writeFiles(box.home, {
    ".codex/config.toml": config,
    ".codex/app-server-daemon/settings.json": JSON.stringify({ updater: { autoUpdateEnabled: false } }),
  });
  return { SCRIPTED_KEY: "scripted" };
}
