import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { startModelServer } from "@remora/test-kit/model-server";
import { Sandbox } from "@remora/test-kit/sandbox";
import { serve } from "@remora/test-kit/serve";
import { until } from "@remora/test-kit/until";

const SOURCE = "def f():\n    return 1\n";
const NO_NAMESPACES = "NOT RUN, because it needs Linux's user namespaces (unshare -rm).";

/** Runs a host whose project and whose data are each on a small real file system, and fills them. */
export function exhaustDisk(): Promise<string> {
  return inNamespace("Full disk", async (box) => {
    const [root, data] = [`${box.dir}/project`, `${box.dir}/data`];
    for (const folder of [root, data]) mkdirSync(folder);
    const edit = { calls: [{ name: "rewrite_self", input: { source: "def f():\n    return 2" } }] };
    const model = await startModelServer(box, [edit]);
    box.configure({ model: { base_url: `${model.url}/v1` }, swarm: { workspace_path: data } });
    const mounts = [root, data].map((folder) => `mount -t tmpfs -o size=4m none ${folder}`).join(" && ");
    const { wire, pid } = await serve(box, root, { prefix: underUnshare(mounts) });
    // The mounts exist only for the host, and are reached through its own view of the file system.
    const inside = (path: string): string => `/proc/${pid}/root${path}`;
    const fill = (folder: string): void =>
      assert.throws(() => writeFileSync(inside(`${folder}/ballast`), Buffer.alloc(5 << 20)), /ENOSPC/);
    await wire.call("ping");
    writeFileSync(inside(`${root}/a.py`), SOURCE);
    const { proposal_id } = await wire.call("agent.chat", ["a.py::f", "return 2"]);
    await wire.call("note.add", { agent_id: "a.py::f", text: "before" });

    fill(root);
    await assert.rejects(wire.call("proposal.accept", { proposal_id }), /disk that holds a.py is full/);
    assert.deepEqual(
      [readFileSync(inside(`${root}/a.py`), "utf8"), readdirSync(inside(root)).sort()],
      [SOURCE, ["a.py", "ballast"]],
    );
    rmSync(inside(`${root}/ballast`));

    fill(data);
    const notes = await writeUntilFull((text) => wire.call("note.add", { agent_id: "a.py::f", text }));
    const mail = await writeUntilFull((message) => wire.call("agent.send", { agent_id: "a.py::f", message }));
    await assert.rejects(wire.call("proposal.accept", { proposal_id }), /is full/);
    assert.equal(readFileSync(inside(`${root}/a.py`), "utf8"), SOURCE);
    const kept = await wire.call("agent.select", ["a.py::f"]);
    assert.deepEqual([kept.notes.length, kept.inbox.length], [1 + notes, mail]);
    rmSync(inside(`${data}/ballast`));

    await wire.call("proposal.accept", { proposal_id });
    assert.match(readFileSync(inside(`${root}/a.py`), "utf8"), /return 2/);
    return "writes were refused with the cause, reads went on, and the same accept worked once there was room.";
  });
}

/** After a checkpoint, SQLite writes over its log, so a full disk may still take a few writes. Says how many. */
async function writeUntilFull(write: (text: string) => Promise<unknown>): Promise<number> {
  let taken = 0;
  for (const length of [50_000, 1]) {
    await assert.rejects(async () => {
      for (; taken < 100; taken++) await write(String(taken).padEnd(length, "x"));
    }, /is full/);
  }
  return taken;
}

/** Runs a host that may watch only five folders. The limit is that of its own namespace. */
export function exhaustWatches(): Promise<string> {
  return inNamespace("Watch limit", async (box) => {
    const project = box.project(Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`folder${n}/a.py`, SOURCE])));
    const { wire } = await serve(box, project.root, {
      prefix: underUnshare("echo 5 > /proc/sys/user/max_inotify_watches"),
    });
    assert.match((await wire.call("swarm.index")).notices.join(), /max_user_watches/);
    project.write({ "folder19/b.py": SOURCE });
    await until(async () => (await wire.call("swarm.status")).files === 21);
    return "the host said so, and found a new file by polling.";
  });
}

function underUnshare(setUp: string): string[] {
  return ["unshare", "-rm", "sh", "-c", `${setUp} && exec "$@"`, "sh"];
}

async function inNamespace(title: string, scenario: (box: Sandbox) => Promise<string>): Promise<string> {
  if (spawnSync("unshare", ["-rm", "true"]).status !== 0) return `${title}: ${NO_NAMESPACES}`;
  const box = new Sandbox();
  try {
    return `${title}: ${await scenario(box)}`;
  } finally {
    await box.dispose();
  }
}
