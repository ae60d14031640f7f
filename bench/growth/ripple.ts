import { startModelServer } from "@remora/test-kit/model-server";
import type { Sandbox } from "@remora/test-kit/sandbox";
import { residentMegabytes } from "../swarm/process-use.ts";
import { indexedHost, repeat } from "./host.ts";

const caller = (n: number | string, call: string): string =>
  `def use${n}(item):\n    total = lib.${call}\n    return total + ${n}\n`;

/** From the save that breaks `size` callers in one file, through the ripple, to its accept. A rename needs no model. */
export async function ripple(box: Sandbox, size: number, change: "rename" | "parameter") {
  const mended = change === "rename" ? "cost(item)" : "price(item, 19)";
  const model = await startModelServer(box, ({ prompt }) => {
    model.requests.length = 0;
    if (prompt.includes("Done.")) return { text: "Mended." };
    const source = caller(/You are the function use(\d+)/.exec(prompt)?.[1] ?? "", mended);
    return { calls: [{ name: "rewrite_self", input: { source } }] };
  });
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const app = (call: string): string => `import lib\n${repeat(size, (n) => `\n\n${caller(n, call)}`)}`;
  const lib = (head: string): string => `def ${head}:\n    return item.net * item.count + item.shipping\n`;
  const project = box.project({ "lib.py": lib("price(item)"), "app.py": app("price(item)") });
  const { wire, pid, cpuOf, stop } = await indexedHost(box, project.root);
  const cpu = await cpuOf(async () => {
    project.write({ "lib.py": lib(change === "rename" ? "cost(item)" : "price(item, rate)") });
    await wire.call("buffer.changed", { path: "lib.py" });
    const { proposal_id } = await wire.call("ripple.run");
    await wire.call("proposal.accept", { proposal_id });
  });
  if (project.read("app.py") !== app(mended)) throw new Error("The ripple did not mend every caller");
  const memory = residentMegabytes(pid);
  await stop();
  return { cpu, memory };
}
