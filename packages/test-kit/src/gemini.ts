import { type Dialect, textPieces } from "./model-server.ts";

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
