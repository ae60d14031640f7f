import { fileURLToPath } from "node:url";

// The bundles lie as deep as this file, so the paths hold in source, in a checkout and in an installed package.
const sibling = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const HOST_SCRIPT = sibling("nvim-host/dist/host.js");
export const PLUGIN_FOLDER = sibling("nvim-host/runtime");
export const DAEMON_SCRIPT = sibling("daemon/dist/daemon.js");
export const BIN_FOLDER = sibling("cli/bin");
export const REMORA_SCRIPT = sibling("cli/bin/remora.js");
