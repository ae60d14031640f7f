import { bundle } from "../../scripts/bundle.js";

await bundle({ remora: "src/remora.ts", "agent-status": "src/agent-status.ts" });
