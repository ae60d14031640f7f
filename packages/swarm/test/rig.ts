import { join } from "node:path";
import { configSchema } from "@remora/protocol";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { openSwarm } from "../src/index.ts";

/** A real project with its swarm open and indexed, and a scripted model behind it. */
export async function rig(files, { config = {}, git = true, watch = false, ...options } = {}) {
  const box = sandbox();
  const project = box.project(files, { git });
  const model = await startModelServer(box);
  const storage = { indexPath: join(box.dir, "data/index.db"), notesPath: join(box.dir, "data/notes.db") };
  const self = {
    box,
    project,
    model,
    storage,
    swarm: undefined,
    session: undefined,
    /** Every notification, as `[method, params]`. */
    heard: [],
    notices: [],
    async open(more = {}) {
      await self.swarm?.close();
      self.swarm = openSwarm({
        root: project.root,
        ...storage,
        env: box.env,
        config: configSchema.parse({ ...config, model: { base_url: `${model.url}/v1`, ...config.model } }),
        watch,
        onNotice: (message) => self.notices.push(message),
        ...options,
        ...more,
      });
      self.session = self.swarm.connect({ notify: (...notification) => self.heard.push(notification) });
      await self.call("swarm.agents");
    },
    call: (method, params = {}, signal = undefined) => self.session.request(method, params, signal),
    select: (agent_id) => self.call("agent.select", { agent_id }),
    id: async (selector) => (await self.select(selector)).id,
    chat: (agent_id, message = "do it") => self.call("agent.chat", { agent_id, message }),
    accept: ({ proposal_id }, more = {}) => self.call("proposal.accept", { proposal_id, ...more }),
    /** Writes files one after another, each as an editor's save. */
    async save(changes) {
      let result = {};
      for (const [path, text] of Object.entries(changes)) {
        project.write({ [path]: text });
        result = await self.call("buffer.changed", { path });
      }
      return result;
    },
    /** The summaries of all unread mail, by selector. */
    async badges() {
      const { agents } = await self.call("swarm.find", { unread: true });
      const entries = agents.map(async ({ id, file_path, qualified_name }) => [
        `${file_path}::${qualified_name}`,
        (await self.select(id)).inbox.filter(({ read }) => !read).map(({ content }) => content.summary),
      ]);
      return Object.fromEntries(await Promise.all(entries));
    },
    editor: () => editor(self),
  };
  box.defer(() => self.swarm.close());
  await self.open();
  return self;
}

export const rewrite = (source) => ({ calls: [{ name: "rewrite_self", input: { source } }] });
export const calls = (name, input) => ({ calls: [{ name, input }] });

/** A client that holds buffers and applies edits to them, as the protocol asks of an editor. */
function editor({ swarm, project }) {
  const buffers = new Map();
  const self = {
    beforeApply: () => {},
    /** Runs between the edits, with their saves, and the answer. */
    beforeAnswer: async () => {},
    session: swarm.connect({
      async apply({ files }) {
        self.beforeApply();
        const applied = files.every(({ path, version }) => buffers.get(path).version === version);
        for (const { path, edits, save } of applied ? files : []) {
          const lines = self.text(path).split("\n");
          for (const edit of edits.toReversed()) lines.splice(edit.start_line - 1, edit.count, ...edit.lines);
          self.typeSilently(path, lines.join("\n"), !save);
          if (save) project.write({ [path]: self.text(path) });
        }
        await self.beforeAnswer();
        return { applied, buffers: files.map(({ path }) => buffers.get(path)) };
      },
    }),
    call: (method, params = {}) => self.session.request(method, params),
    text: (path) => buffers.get(path).text,
    typeSilently(path, text, modified = true) {
      buffers.set(path, { path, text, modified, version: (buffers.get(path)?.version ?? 0) + 1 });
    },
    type(path, text, modified = true) {
      self.typeSilently(path, text, modified);
      return self.call("buffer.update", buffers.get(path));
    },
    open: (path) => self.type(path, project.read(path), false),
  };
  return self;
}
