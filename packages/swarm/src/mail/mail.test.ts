import { rmSync, utimesSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";
import { breathe } from "../breathe.ts";

const lib = (head = "price(item)") =>
  `def ${head}:\n    base = item.cost * item.count\n    return round(base + item.tax, 2)\n\n\ndef other():\n    return 1\n`;
const shop = (call = "price(item)") =>
  `from lib import price\n\n\ndef checkout(item):\n    return ${call}\n\n\ndef browse():\n    return []\n`;
const files = {
  "lib.py": lib(),
  "shop.py": shop(),
  "test_lib.py": "import lib\n\n\ndef test_price():\n    assert lib.price(None)\n",
  "unrelated.py": "def price(item):\n    return 0\n\n\ndef quote(item):\n    return price(item)\n",
};
const changed = ["def price(item) is now def price(item, currency)"];

describe("a save", () => {
  it("tells only the agents whose own text changed, as mail that is already read", async () => {
    const { save, select, badges, call } = await rig(files);
    expect(await save({ "lib.py": lib().replace("return 1", "return 2") })).toEqual({ agents_notified: 1 });
    expect(await call("buffer.changed", { path: "lib.py" })).toEqual({ agents_notified: 1 });
    await save({ "lib.py": lib().replace("return 1", "return 3") });
    expect((await select("lib.py::other")).inbox).toMatchObject([
      { action: "notify", read: true, content: { type: "file_changed", path: "lib.py" } },
    ]);
    expect([(await select("lib.py::price")).inbox, (await select("lib.py")).inbox]).toEqual([[], []]);
    expect(await badges()).toEqual({});
  });

  it("badges an edited agent that has notes", async () => {
    const { save, badges, call } = await rig(files);
    await call("note.add", { agent_id: "lib.py::other", text: "must stay 1" });
    await save({ "lib.py": lib().replace("return 1", "return 2") });
    expect(await badges()).toEqual({ "lib.py::other": ["other was edited"] });
  });

  it("sends each real caller and test one message, and calls no model", async () => {
    const { save, badges, select, model, heard, id } = await rig(files);
    await save({ "lib.py": lib("price(item, cur)") });
    await save({ "lib.py": lib("price(item, currency)") });
    expect(await badges()).toEqual({ "shop.py::checkout": changed, "test_lib.py::test_price": changed });
    expect((await select("shop.py::checkout")).inbox[0].content).toMatchObject({
      type: "dependency_changed",
      path: "lib.py",
      old_signature: "def price(item)",
      new_signature: "def price(item, currency)",
    });
    expect(heard).toContainEqual(["agent.inbox_updated", { agent_id: await id("shop.py::checkout"), count: 1 }]);
    expect(model.requests).toEqual([]);
  });

  it("withdraws the mail when the call is updated or the change is reverted", async () => {
    const { save, badges } = await rig(files);
    await save({ "lib.py": lib("price(item, currency)"), "shop.py": shop("price(item) + 0") });
    expect(Object.keys(await badges())).toHaveLength(2);
    await save({ "shop.py": shop("price(item, 'EUR')") });
    expect(await badges()).toEqual({ "test_lib.py::test_price": changed });
    await save({ "lib.py": lib() });
    expect(Object.keys(await badges())).toEqual(["shop.py::checkout"]);
  });

  it("tells of a signature that was saved half typed on the way", async () => {
    const { save, badges } = await rig(files);
    await save({ "lib.py": lib().replace("(item):", "(item, cur") });
    await save({ "lib.py": lib("price(item, currency)") });
    expect(await badges()).toEqual({ "shop.py::checkout": changed, "test_lib.py::test_price": changed });
  });

  it("keeps the badge of a caller that is cut and pasted into another file", async () => {
    const { save, badges } = await rig(files);
    await save({ "lib.py": lib("price(item, currency)"), "shop.py": "" });
    expect(Object.keys(await badges())).toEqual(["test_lib.py::test_price"]);
    await save({ "till.py": shop() });
    expect((await badges())["till.py::checkout"]).toEqual(changed);
  });

  it("tells only the callers that rely on the parameter that changed", async () => {
    const callers = "from lib import f\ndef one():\n    f(1)\ndef two():\n    f(1, 2)\ndef named():\n    f(a=1)\n";
    const { save, badges } = await rig({ "lib.py": "def f(a, b=0): pass\n", "u.py": callers });
    const told = async (head) => {
      await save({ "lib.py": `def f(${head}): pass\n` });
      return Object.keys(await badges()).map((selector) => selector.slice(6));
    };
    expect(await told("x, b=0")).toEqual(["named"]);
    expect(await told("a")).toEqual(["two"]);
    expect(await told("b=0, a=0")).toEqual(["one", "two"]);
  });

  it("says what became of a name that went away", async () => {
    const { save, badges, project, call } = await rig(files);
    await save({ "lib.py": lib("cost(item)") });
    expect((await badges())["shop.py::checkout"]).toEqual(["price was renamed to cost in lib.py"]);
    expect((await badges())["shop.py::import lib"]).toEqual(["price was renamed to cost in lib.py"]);
    await save({ "lib.py": "def other():\n    return 1\n" });
    expect((await badges())["shop.py::checkout"]).toEqual(["price was removed from lib.py"]);
    await save({ "money.py": lib().split("\n\n\n")[0] });
    expect((await badges())["shop.py::checkout"]).toEqual(["price moved from lib.py to money.py"]);
    await save({ "shop.py": shop().replace("from lib", "from money") });
    expect(Object.keys(await badges())).toEqual(["test_lib.py::test_price"]);
    rmSync(project.path("test_lib.py"));
    await call("buffer.changed", { path: "test_lib.py" });
    expect(await badges()).toEqual({});
  });

  it("tells the callers of the methods of a Rust impl block that is gone", async () => {
    const rest = "pub struct Cart;\n\npub fn show(cart: &Cart) -> u32 {\n    cart.total()\n}\n";
    const { save, badges } = await rig({
      "src/lib.rs": `${rest}\nimpl Cart {\n    fn total(&self) -> u32 {\n        0\n    }\n}\n`,
    });
    await save({ "src/lib.rs": rest });
    expect(await badges()).toEqual({ "src/lib.rs::show": ["total was removed from src/lib.rs"] });
  });

  it("tells the users of a re-export that was taken out", async () => {
    const { save, badges } = await rig({
      "core.ts": "export function run() {}\n",
      "index.ts": 'export { run } from "./core";\n',
      "app.ts": 'import { run } from "./index";\nexport function main() {\n  run();\n}\n',
    });
    await save({ "index.ts": "export {};\n" });
    expect(Object.keys(await badges())).toContain("app.ts::main");
    await save({ "index.ts": 'export * from "./core";\n' });
    expect(await badges()).toEqual({});
  });
});

describe("there is no badge", () => {
  it.each([
    ["a formatter", { "lib.py": lib("price(\n    item,\n)").replace("(base + item.tax, 2)", "( base+item.tax,2 )") }],
    ["an optional parameter", { "lib.py": lib("price(item, currency='EUR')") }],
    ["a half-typed signature", { "lib.py": lib().replace("(item):", "(item, cur") }],
    [
      "a function that now comes from a library",
      { "unrelated.py": "from shops import price\n\n\ndef quote(item):\n    return price(item)\n" },
    ],
    [
      "callers that were updated first",
      { "shop.py": shop("price(item, 'EUR')"), "test_lib.py": "", "lib.py": lib("price(item, currency)") },
    ],
  ])("for %s", async (_, changes) => {
    const { save, badges } = await rig(files);
    await save(changes);
    expect(await badges()).toEqual({});
  });

  it.each([
    ["py", "def f(a): pass", "f = make(1)", "", "from lib import f\ndef u():\n    f(1)"],
    [
      "ts",
      "export function f(a) {}",
      "export const f = debounce((a) => {});",
      "export { f };",
      'import { f } from "./lib";\nconst u = () => f(1);',
    ],
    ["go", "package m\nfunc f(a int) {}", "package m\nvar f = other.F", "package m", "package m\nfunc u() { f(1) }"],
    [
      "lua",
      "local M = {}\nfunction M.f(a) end\nreturn M",
      "local M = {}\nM.f = wrap(function(a) end)\nreturn M",
      "local M = {}\nreturn M",
      'local lib = require("lib")\nlocal function u() lib.f(1) end',
    ],
  ])("for a function that became a variable, in lib.%s", async (ending, before, after, without, user) => {
    const path = `lib.${ending}`;
    const { save, badges } = await rig({ [path]: before, [`u.${ending}`]: user });
    await save({ [path]: without });
    expect(Object.keys(await badges())).toContain(`u.${ending}::u`);
    await save({ [path]: after });
    expect(await badges()).toEqual({});
  });

  it.each([
    ["type.ts", "lib.ts"],
    ["lib.ts", "type.ts"],
  ])("for a type that is renamed in a signature, with %s saved first", async (...order) => {
    const named = (name) => ({
      "type.ts": `export interface ${name} {\n  size: number;\n}\n`,
      "lib.ts": `import type { ${name} } from "./type";\nexport const grow = (box: ${name}): ${name} => box;\n`,
      "use.ts": 'import { grow } from "./lib";\nexport const use = () => grow({ size: 1 });\n',
    });
    const { save, badges } = await rig(named("Box"));
    for (const path of order) await save({ [path]: named("Crate")[path] });
    expect(await badges()).toEqual({});
  });

  it("for a checkout that changes a function with its callers, as the watcher sees it", async () => {
    const typed = (type, argument) => ({
      "a.ts": `export function wait(time: ${type}) {\n  return time;\n}\n`,
      "b.ts": `import { wait } from "./a";\nexport function run() {\n  const time = ${argument};\n  return wait(time);\n}\n`,
    });
    const it = await rig(typed("number", "1"));
    it.project.git("switch", "-c", "next");
    it.project.write(typed("string", '"1s"'));
    it.project.commit("Take a string");
    it.project.git("switch", "main");
    await it.open({ watch: true });
    const run = await it.id("b.ts::run");
    it.project.git("merge", "next");
    await expect.poll(async () => (await it.select(run)).inbox.length).toBe(1);
    expect(await it.badges()).toEqual({});
  });

  it("for a new return type that came in a commit, though there is for one that was typed", async () => {
    const source = (type) => `export function size(): ${type} {\n  return 0 as never;\n}\n`;
    const it = await rig({
      "a.ts": source("number"),
      "b.ts": 'import { size } from "./a";\nexport const show = () => size();\n',
    });
    it.project.write({ "a.ts": source("bigint") });
    utimesSync(it.project.path("a.ts"), 1, 1);
    it.project.commit("Count further");
    await it.call("swarm.index");
    expect(await it.badges()).toEqual({});
    await it.save({ "a.ts": source("string") });
    expect(Object.keys(await it.badges())).toEqual(["b.ts::show"]);
  });

  it("for a new return type that git has just brought, even when an editor's save is the first to tell of it", async () => {
    const source = (type) => `export function size(): ${type} {\n  return 0 as never;\n}\n`;
    const user = 'import { size } from "./a";\nexport const show = () => size();\n';
    const it = await rig({ "a.ts": source("number"), "b.ts": user }, { watch: true });
    await it.save({ "a.ts": source("string") });
    expect(Object.keys(await it.badges())).toEqual(["b.ts::show"]);
    await it.save({ "a.ts": source("number") });
    it.project.write({ "a.ts": source("bigint") });
    it.project.commit("Count further");
    // The watcher hears of git's work here, and then waits for quiet.
    await breathe();
    await it.call("buffer.changed", { path: "a.ts" });
    expect(await it.badges()).toEqual({});
  });

  it("until a merge has ended", async () => {
    const { project, save, badges, call } = await rig({ ...files, "note.txt": "a\n" }, { watch: true });
    project.git("switch", "-c", "next");
    project.write({ "note.txt": "b\n" });
    project.commit("One side");
    project.git("switch", "main");
    project.write({ "note.txt": "c\n" });
    project.commit("The other");
    expect(() => project.git("merge", "next")).toThrow();
    expect(await save({ "lib.py": lib("price(item, currency)") })).toEqual({ agents_notified: 0 });
    await call("swarm.index");
    expect(await badges()).toEqual({});
    project.commit("Merge");
    await expect.poll(async () => Object.keys(await badges())).toHaveLength(2);
  });
});

describe("ripple", () => {
  const fix = ({ prompt, body }) => {
    if (body.messages.at(-1).role === "tool") return { text: "Updated." };
    return prompt.includes("You are the function checkout")
      ? rewrite("def checkout(item):\n    return price(item, 'EUR')")
      : rewrite("def test_price():\n    assert lib.price(None, 'EUR')");
  };

  it("gives one proposal across files, which is accepted and undone as a whole", async () => {
    const { save, call, model, accept, project, badges } = await rig(files);
    await save({ "lib.py": lib("price(item, currency)") });
    expect(await call("ripple.plan", { agent_id: "lib.py" })).toMatchObject({
      turns: 2,
      callers: [{ line: 5 }, { line: 5 }],
    });
    expect((await call("ripple.plan", { agent_id: "unrelated.py" })).turns).toBe(0);
    model.play(fix);
    const result = await call("ripple.run");
    expect(model.requests[0].prompt).toContain(changed[0]);
    expect(result.changes.map(({ path }) => path).sort()).toEqual(["shop.py", "test_lib.py"]);
    await accept(result);
    expect(project.read("shop.py")).toBe(shop("price(item, 'EUR')"));
    expect(await badges()).toEqual({});
    await call("proposal.undo");
    expect([project.read("shop.py"), project.read("test_lib.py")]).toEqual([files["shop.py"], files["test_lib.py"]]);
    expect(await badges()).toEqual({ "shop.py::checkout": changed, "test_lib.py::test_price": changed });
  });

  it("badges the callers again when its proposal is rejected", async () => {
    const { save, call, model, badges } = await rig(files);
    await save({ "lib.py": lib("price(item, currency)") });
    model.play(fix);
    await call("proposal.reject", { proposal_id: (await call("ripple.run")).proposal_id });
    expect(Object.keys(await badges())).toHaveLength(2);
  });

  it("runs callers side by side, within the limit", async () => {
    const callers = [1, 2, 3, 4, 5].map((n) => `def use${n}():\n    return price(${n})\n`).join("\n\n");
    const it = await rig(
      { "lib.py": lib(), "use.py": `from lib import price\n\n\n${callers}` },
      { config: { swarm: { parallel_turns: 2 } } },
    );
    await it.save({ "lib.py": lib("price(item, currency)") });
    let release = () => {};
    const held = new Promise((resolve) => (release = resolve));
    it.model.play(({ prompt, body }) => {
      const n = /You are the function use(\d)/.exec(prompt)[1];
      return body.messages.at(-1).role === "tool"
        ? {}
        : { text: [held], ...rewrite(`def use${n}():\n    return price(${n}, 0)`) };
    });
    const running = it.call("ripple.run");
    await expect.poll(() => it.model.requests.length).toBe(2);
    const { agents } = await it.call("swarm.agents", { path: "use.py" });
    expect(agents.slice(2).map(({ status }) => status)).toEqual(["RUNNING", "RUNNING", "QUEUED", "QUEUED", "QUEUED"]);
    release();
    const [change] = (await running).changes;
    expect(change.content.match(/, 0\)/g)).toHaveLength(5);
    expect(change.agents).toHaveLength(5);
  });
});
