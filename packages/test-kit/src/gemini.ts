import { type Dialect, type ModelServer, textPieces } from "./model-server.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

/** Google's `generateContent`, streamed or not, as Gemini CLI reads it. */
export const geminiContent: Dialect = async (reply, request, response) => {
  const isStreamed = request.path.includes("streamGenerateContent");
  response.writeHead(200, { "content-type": isStreamed ? "text/event-stream" : "application/json" });
  let text = "";
  for await (const piece of textPieces(reply)) text += piece;
  const calls = (reply.calls ?? []).map(({ name, input }) => ({ functionCall: { name, args: input } }));
  const content = { role: "model", parts: [...(text ? [{ text }] : []), ...calls] };
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 };
  const body = JSON.stringify({ candidates: [{ content, finishReason: "STOP" }], usageMetadata, totalTokens: 10 });
  response.end(isStreamed ? `data: ${body}\n\n` : body);
};

/** Points the real Gemini CLI at the scripted server, and returns the variables that it needs. */
export function configureGemini(box: Sandbox, server: ModelServer, root: string): Record<string, string> {
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
    tools: { useRipgrep: false },
  };
  writeFiles(box.home, {
    ".gemini/settings.json": JSON.stringify(settings),
    ".gemini/trustedFolders.json": JSON.stringify({ [root]: "TRUST_FOLDER" }),
  });
  return { GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: server.url };
}
