import { expect, it } from "vitest";
import { byUrgency, groupBySession, Registry } from "./index.ts";

const agent = { session: "dev", pane: null, agent: "a", state: "idle", reason: null, server: null, cwd: null };

function start() {
  const clock = { ms: 1000 };
  const registry = new Registry({ now: () => clock.ms, newId: () => crypto.randomUUID() });
  return { clock, registry };
}

it("moves `since` only with the state, and reports only real changes", () => {
  const { clock, registry } = start();
  const id = registry.add(agent);
  const heard = [];
  registry.onChange(({ after }) => heard.push(after && [after.session, after.state, after.reason, after.since]));
  clock.ms = 5500;
  registry.update(id, { state: "idle", reason: "done" });
  registry.update(id, { session: "api" });
  registry.update(id, { state: "waiting", reason: "done" });
  registry.remove(id);
  expect(heard).toEqual([["api", "idle", null, 1], ["api", "waiting", "done", 5], undefined]);
  expect(() => registry.remove(id)).toThrow("No agent has the id");
});

it("refuses agents past its limit", () => {
  const { registry } = start();
  for (let count = 0; count < 10_000; count++) registry.add(agent);
  expect(() => registry.add(agent)).toThrow("limit of 10000");
});

it("orders sessions alphabetically, and agents by urgency and then by age", () => {
  const { registry } = start();
  for (const [session, state, reason] of [
    ["web", "working"],
    ["Zoo", "waiting", "done"],
    ["école", "waiting", "error"],
    ["api", "waiting", "done"],
    ["Fox", "waiting", "permission"],
    ["Bee", "waiting", "question"],
  ]) {
    registry.add({ ...agent, session, state, reason });
  }
  expect(
    groupBySession(registry.all())
      .sessions.map(({ name }) => name)
      .join(" "),
  ).toBe("api Bee école Fox web Zoo");
  expect(
    registry
      .all()
      .sort(byUrgency)
      .map(({ session }) => session)
      .join(" "),
  ).toBe("Fox Bee école Zoo api web");
});
