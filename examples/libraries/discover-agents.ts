// Lists a project's functions with their callers. Usage: discover-agents PROJECT DATA_FOLDER
import { openSwarm } from "@remora/swarm";

const [root = ".", data = "remora-data"] = process.argv.slice(2);
const swarm = openSwarm({ root, indexPath: `${data}/index.db`, notesPath: `${data}/notes.db`, watch: false });
const session = swarm.connect();

const { agents } = await session.request("swarm.agents", {});
for (const { id, name } of agents.filter((agent) => agent.node_type === "function")) {
  const { callers } = await session.request("agent.callers", { agent_id: id });
  console.log(`${name} <- ${callers.map((caller) => caller.name).join(", ")}`);
}
await swarm.close();
