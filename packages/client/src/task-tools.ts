import { selectorOf } from "./selector.ts";
import type { SwarmLink } from "./swarm-link.ts";
import { type SwarmTool, swarmTools } from "./tools.ts";

/** Mail belongs to one checkout, and the user reads that of their own. */
const MAIL_TOOLS = new Set(["read_mail", "send_mail"]);

/** A task's tools answer for the code in its `worktree`. Notes are shared, and its mail goes to the user's `checkout`. */
export function taskTools(worktree: SwarmLink, checkout: SwarmLink, author: () => string): SwarmTool[] {
  const inCheckout = swarmTools(checkout, author)
    .filter(({ name }) => MAIL_TOOLS.has(name))
    .map(
      (tool): SwarmTool => ({
        ...tool,
        run: async (input) => tool.run(await byName(worktree, input)),
      }),
    );
  return swarmTools(worktree, author).map((tool) => inCheckout.find(({ name }) => name === tool.name) ?? tool);
}

/** A line number means the worktree's line, which may hold other code in the checkout. */
async function byName(worktree: SwarmLink, input: unknown): Promise<unknown> {
  if (typeof input !== "object" || input === null || !("agent" in input)) return input;
  if (typeof input.agent !== "string" || !/:\d+$/.test(input.agent)) return input;
  return worktree.select(input.agent).then(
    (found) => ({ ...input, agent: selectorOf(found) }),
    () => input,
  );
}
