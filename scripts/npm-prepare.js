// npm runs this for `npm pack` and for an install from a git URL, both of which need the product built.
import { prepareWorkspace } from "./prepare/workspace.js";

// pnpm runs it after its own install too, which is the first thing that preparing does.
if (!/pnpm/.test(process.env.npm_execpath ?? "") || process.env.npm_command === "pack") {
  // Inherited from `npm install -g`, these would send the workspace's own install to the global prefix.
  for (const name of ["global", "prefix", "location", "dry_run", "json"]) delete process.env[`npm_config_${name}`];
  prepareWorkspace();
}
