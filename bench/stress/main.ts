// Faults against the built host. `pnpm stress [--kills N] [--seed N]` exits with 1 at the first broken promise.
import { parseArgs } from "node:util";
import { switchBranch } from "./checkout.ts";
import { killRepeatedly } from "./kills.ts";
import { exhaustDisk, exhaustWatches } from "./limits.ts";

const options = { kills: { type: "string", default: "200" }, seed: { type: "string", default: "1" } } as const;
const { values } = parseArgs({ options });

console.log(await killRepeatedly(Number(values.kills), Number(values.seed)));
console.log(await exhaustDisk());
console.log(await exhaustWatches());
console.log(await switchBranch());
