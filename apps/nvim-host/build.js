import { cpSync, rmSync } from "node:fs";
import { bundle } from "../../scripts/bundle.js";

await bundle({ host: "src/main.ts", attach: "src/attach.ts" });
rmSync("assets", { recursive: true, force: true });
cpSync("node_modules/@remora/swarm/assets", "assets", { recursive: true });
