// Has one agent edit itself, on the OpenAI-compatible server of your remora.yaml.
// Usage: run-turn PROJECT DATA_FOLDER AGENT MESSAGE
import { loadConfig } from "@remora/config";
import { openSwarm } from "@remora/swarm";

const [root = ".", data = "remora-data", agent_id = "", message = ""] = process.argv.slice(2);
const { config } = loadConfig(process.env);
const swarm = openSwarm({ root, indexPath: `${data}/index.db`, notesPath: `${data}/notes.db`, config });
try {
  const session = swarm.connect();
  const { output, proposal_id } = await session.request("agent.chat", { agent_id, message });
  console.log(output);
  if (proposal_id) await session.request("proposal.accept", { proposal_id });
} finally {
  await swarm.close();
}
