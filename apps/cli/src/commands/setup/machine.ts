import { join } from "node:path";
import type { Machine } from "@remora/setup";
import { BIN_FOLDER, PLUGIN_FOLDER } from "../../apps.ts";

export function thisMachine(): Machine {
  const installation = {
    version: REMORA_VERSION,
    node: process.execPath,
    binFolder: BIN_FOLDER,
    agentPluginFolder: join(BIN_FOLDER, "../dist/plugins"),
    neovimPluginFolder: PLUGIN_FOLDER,
  };
  return { env: process.env, platform: process.platform, installation };
}
