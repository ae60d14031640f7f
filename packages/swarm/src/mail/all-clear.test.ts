// An answer of "nothing is broken" must be true, or say what it could not see.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calls, rig } from "../../test/rig.ts";
import { checkRevisions } from "../check.ts";
import { openSwarm } from "../index.ts";

const lib = (head = "price(item)") => `def ${head}:\n    return item.cost\n`;
const shop = "from lib import price\n\n\ndef checkout(item):\n    return price(item)\n";
const files = { "lib.py": lib(), "shop.py": shop };
const changed = { "shop.py::checkout": ["def price(item) is now def price(item, rate)"] };
const listed = async ({ call }, params = {}) =>
  (await call("ripple.plan", params)).callers.map(({ agent }) => `${agent.file_path}::${agent.qualified_name}`);
const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => make(n)));

describe("a broken caller that is copied, and whose original then goes", () => {
  const body =
    "def checkout(item):\n    parts = [part * 2 for part in item if part % 3]\n    return price(sum(parts) + len(parts))\n";
  const whole = `from lib import price\n\n\n${body}`;

  it.each(["", "from lib import price\n"])("keeps one badge when %j is left of its file", async (left) => {
    const it = await rig({ "lib.py": lib(), "shop.py": whole });
    await it.save({ "lib.py": lib("price(item, rate)"), "till.py": whole, "shop.py": left });
    expect(await it.badges()).toEqual({ "till.py::checkout": [expect.stringContaining("price(item, rate)")] });
    expect(await listed(it)).toEqual(["till.py::checkout"]);
    await it.save({ "lib.py": lib() });
    expect(await it.badges()).toEqual({});
  });
});

describe("a change that no index watched", () => {
  it("is answered for during the first index, and after it", async () => {
    const it = await rig(files);
    it.project.write(many(600, (n) => [`a/filler${n}.py`, `def filler${n}(x):\n    return x + ${n}\n`]));
    it.project.commit("Fill");
    await it.swarm.close();
    const storage = { indexPath: join(it.box.dir, "new/index.db"), notesPath: join(it.box.dir, "new/notes.db") };
    it.swarm = openSwarm({ root: it.project.root, ...storage, env: it.box.env, watch: false });
    it.session = it.swarm.connect();
    const callers = it.call("agent.callers", { agent_id: "lib.py::price" });
    expect((await callers).callers).toMatchObject([{ name: "checkout", line: 5, certain: true }]);
    it.project.write({ "lib.py": lib("price(item, rate)") });
    expect(await it.call("swarm.sync", { paths: ["lib.py"] })).toEqual({ indexed: false });
    expect(await it.badges()).toEqual(changed);
    expect(await it.call("swarm.sync")).toEqual({ indexed: true });
    expect([await it.badges(), await listed(it)]).toEqual([changed, ["shop.py::checkout"]]);
  });

  it.each([
    ["a first index", false],
    ["a worktree's copy of another index", true],
  ])("is found by %s", async (_, isSeeded) => {
    const it = await rig({ ...files, "old.py": "def gone():\n    pass\n", "use.py": "import old\nold.gone()\n" });
    it.project.write({ "lib.py": lib("price(item, rate)"), "old.py": "" });
    await it.open({
      indexPath: join(it.box.dir, "new/index.db"),
      seedPath: isSeeded ? it.storage.indexPath : undefined,
    });
    expect(await it.badges()).toEqual({ ...changed, "use.py::use.py": ["gone was removed from old.py"] });
    expect(await listed(it, { agent_id: "old.py" })).toEqual(["use.py::use.py"]);
    await it.save({ "lib.py": lib(), "old.py": "def gone():\n    pass\n" });
    expect(await it.badges()).toEqual({});
  });

  it("is found in a worktree that committed it before its first index", async () => {
    const it = await rig(files);
    const root = join(it.box.dir, "side");
    it.project.git("worktree", "add", "-b", "side", root);
    writeFileSync(join(root, "lib.py"), lib("price(item, rate)"));
    it.project.git("-C", root, "commit", "-am", "Take a rate");
    await it.open({ root, indexPath: join(it.box.dir, "new/index.db") });
    expect([await it.badges(), await listed(it)]).toEqual([changed, ["shop.py::checkout"]]);
  });

  it("is found after a method was renamed with no host, and a branch was made", async () => {
    const cart = (name) =>
      `class Cart:\n    def ${name}(self):\n        return sum(item.cost for item in self.items)\n`;
    const it = await rig({
      "cart.py": cart("total"),
      "till.py": "from cart import Cart\ndef pay():\n    Cart().total()\n",
    });
    await it.swarm.close();
    it.project.write({ "cart.py": cart("amount") });
    it.project.git("checkout", "-b", "next");
    await it.open();
    expect(await it.badges()).toEqual({ "till.py::pay": ["total was renamed to amount in cart.py"] });
  });
});

it("tells a client that opens a file that the first index is under way, before any file is in", async () => {
  const it = await rig(files);
  await it.swarm.close();
  const storage = { indexPath: join(it.box.dir, "new/index.db"), notesPath: join(it.box.dir, "new/notes.db") };
  it.swarm = openSwarm({ root: it.project.root, ...storage, env: it.box.env, watch: false });
  const heard = [];
  it.session = it.swarm.connect({ notify: (...notification) => heard.push(notification) });
  await it.select("lib.py::price");
  expect(heard[0]).toEqual(["swarm.progress", { indexing: true, done: 0, total: 0 }]);
  await it.call("swarm.sync");
  expect(heard.findLast(([method]) => method === "swarm.progress")[1].indexing).toBe(false);
});

describe("a caller that no index can hold is named", () => {
  const unseen = async (it, agent_id) => (await it.call("agent.callers", { agent_id, look_further: true })).unchecked;
  const check = (it, more) => checkRevisions({ root: it.project.root, env: it.box.env, ...more });

  it("in another language, by the name that it still uses", async () => {
    const total = (name, sign = "+") => `export function ${name}(a, b) {\n  return a.cost ${sign} b.cost;\n}\n`;
    const it = await rig({ "lib.ts": total("total"), "Cart.astro": "---\ntotal(a, b)\n---\n" });
    const gaps = async (scope) => (await it.call("ripple.plan", { ...scope, look_further: true })).unchecked;
    await it.save({ "lib.ts": total("total", "-") });
    expect(await gaps({})).toEqual([]);
    await it.save({ "lib.ts": total("sum") });
    for (const scope of [{}, { agent_id: "lib.ts" }, { agent_id: "lib.ts::sum" }]) {
      expect(await gaps(scope)).toEqual([
        { path: "Cart.astro", reason: "it mentions total, but Remora does not read its language" },
      ]);
    }
    await it.save({ "lib.ts": "export function add(all) {\n  return all.reduce(plus);\n}\n" });
    expect(await gaps({ agent_id: "lib.ts::add" })).toMatchObject([{ path: "Cart.astro" }]);
  });

  it("outside a sparse checkout", async () => {
    const it = await rig({ "lib.py": lib(), "far/shop.py": shop, "far/other.py": "x = 1\n" });
    it.project.git("sparse-checkout", "set", "near");
    await it.call("swarm.sync");
    expect(await unseen(it, "lib.py::price")).toEqual([
      { path: "far/shop.py", reason: "it mentions price, but the sparse checkout leaves it out" },
    ]);
  });

  it("behind a link", async () => {
    const it = await rig({ "real/lib.py": lib(), "shop.py": shop.replace("lib", "pkg.lib") });
    symlinkSync("real", it.project.path("pkg"));
    it.project.commit("Link");
    await it.save({ "real/lib.py": lib().replace("cost", "net") });
    expect((await check(it)).unchecked).toEqual([]);
    await it.save({ "real/lib.py": lib("price(item, rate)") });
    it.project.git("add", "-A");
    const gap = [{ path: "pkg", reason: expect.stringContaining("link to real") }];
    for (const staged of [false, true]) expect((await check(it, { staged })).unchecked).toEqual(gap);
    expect(await unseen(it, "real/lib.py::price")).toEqual(gap);
  });

  it("and is not called broken, if a link has taken the place of what it imports", async () => {
    const it = await rig(files);
    it.project.git("mv", "lib.py", "real.py");
    symlinkSync("real.py", it.project.path("lib.py"));
    it.project.git("add", "-A");
    for (const staged of [false, true]) {
      expect(await check(it, { staged })).toMatchObject({ broken: [], unchecked: [{ path: "lib.py" }] });
    }
  });

  // The file systems of macOS refuse such a name.
  it.runIf(process.platform === "linux")("in a file whose name is Latin-1", async () => {
    const it = await rig({ "lib.py": lib() });
    const name = Buffer.concat([Buffer.from(`${it.project.root}/`), Buffer.from("caf\u00e9.py", "latin1")]);
    writeFileSync(name, shop);
    it.project.commit("Add");
    await it.call("swarm.sync");
    await it.save({ "lib.py": lib("price(item, rate)") });
    const gap = [{ path: "caf\ufffd.py", reason: "its name is not UTF-8" }];
    expect([(await check(it)).unchecked, await unseen(it, "lib.py::price")]).toEqual([gap, gap]);
    rmSync(name);
    expect((await it.call("swarm.index")).skipped_files).toEqual([]);
  });
});

it.each([
  ["a chat", (it) => it.chat("shop.py::checkout", "what do you do?"), { text: "I sell." }],
  ["a ripple that mends nothing", (it) => it.call("ripple.run"), { text: "All is well." }],
  ["a ripple that asks", (it) => it.call("ripple.run"), calls("ask_user", { question: "Which rate?" })],
])("keeps a broken caller listed and badged after %s, and tells its next turn again", async (_, turn, reply) => {
  const it = await rig(files);
  await it.save({ "lib.py": lib("price(item, rate)") });
  it.model.play(() => reply);
  await turn(it);
  expect([await it.badges(), await listed(it)]).toEqual([changed, ["shop.py::checkout"]]);
  await turn(it);
  expect(it.model.requests.at(-1).prompt).toContain(changed["shop.py::checkout"][0]);
});

it("still lists a certain break whose badge was put away, until its cause is committed", async () => {
  const it = await rig(files);
  await it.save({ "lib.py": lib("price(item, rate)") });
  await it.call("agent.clear_inbox");
  await it.save({ "shop.py": `${shop}\n` });
  expect([await it.badges(), await listed(it)]).toEqual([{}, ["shop.py::checkout"]]);
  it.project.commit("On purpose");
  expect(await listed(it)).toEqual([]);
});

it("puts a real caller before 60 tests, and says how many a prompt leaves out", async () => {
  const test = (n) => [`a/test_${n}.py`, "from lib import price\ndef test_it():\n    price(1)\n"];
  const it = await rig({ ...many(60, test), ...files });
  expect((await it.select("lib.py::price")).links[1]).toMatchObject({ name: "checkout" });
  expect(await it.call("agent.callers", { agent_id: "lib.py::price", limit: 1 })).toMatchObject({
    callers: [{ name: "checkout" }],
    total: 61,
  });
  it.model.play(() => ({ text: "Hello." }));
  await it.chat("lib.py::price");
  const [, shown, left] = /You are used by:\n((?:- .*\n)+)\((\d+) more not shown\)/.exec(it.model.requests[0].prompt);
  expect(shown).toMatch(/^- shop.py::checkout/);
  expect(shown.trim().split("\n").length + Number(left)).toBe(61);
  await it.save({ "lib.py": lib("price(item, rate)") });
  expect((await listed(it))[0]).toBe("shop.py::checkout");
});

it("says that it is incomplete while a merge is open, and `check` reads the files as they are", async () => {
  const it = await rig({ ...files, "note.txt": "a\n" });
  const { project } = it;
  project.git("switch", "-c", "next");
  project.write({ "note.txt": "b\n", "lib.py": lib("price(item, rate)") });
  project.commit("One side");
  project.git("switch", "main");
  project.write({ "note.txt": "c\n" });
  project.commit("The other");
  await it.call("swarm.sync");
  expect(() => project.git("merge", "next")).toThrow();
  await it.call("swarm.sync");
  expect((await it.call("ripple.plan")).unchecked).toMatchObject([{ reason: expect.stringContaining("merge") }]);
  expect((await checkRevisions({ root: project.root, env: it.box.env })).broken).toMatchObject([{ path: "shop.py" }]);
});

it.each([
  ["by name", "{ f }"],
  ["whole", "*"],
])("follows 20 re-exports %s, and says that 200 are too many", async (_, what) => {
  const user = (n) => `import { f } from "./m${n}";\nexport const use = () => f(1);\n`;
  const chain = many(200, (n) => [`m${n + 1}.ts`, `export ${what} from "./m${n}";\n`]);
  const it = await rig({ "m0.ts": "export function f(a) {}\n", ...chain, "near.ts": user(20), "far.ts": user(200) });
  await it.save({ "m0.ts": "export function f(a, b) {}\n" });
  const gap = { path: "far.ts", reason: expect.stringContaining("more than 64 imports") };
  const report = await checkRevisions({ root: it.project.root, env: it.box.env });
  expect(report.broken).toMatchObject([{ path: "near.ts" }]);
  expect(report.unchecked).toContainEqual(gap);
  expect(await listed(it)).toEqual(["near.ts::use"]);
  expect((await it.call("ripple.plan", { agent_id: "m0.ts::f" })).unchecked).toContainEqual(gap);
  expect((await it.call("agent.callers", { agent_id: "m0.ts::f", look_further: true })).unchecked).toContainEqual(gap);
  await it.save({ "m0.ts": "export function f(a) {}\n" });
  rmSync(it.project.path("far.ts"));
  await it.call("swarm.sync");
  expect((await it.call("ripple.plan")).unchecked).not.toContainEqual(gap);
});

it("does not take another receiver's missing method of the same name for a loss", async () => {
  const types = (head) =>
    `class Loop:\n    def close(self): pass\nclass Fake:\n    pass\nclass Log:\n    def ${head}: pass\n`;
  const user = `from types_ import Loop, Fake
class Test:
    def __init__(self):
        self.loop = Loop()
        self.fake = Fake()
    def run(self):
        self.loop.close()
        self.fake.close()
`;
  const it = await rig({ "types_.py": types("close(self)"), "use.py": user });
  await it.save({ "types_.py": types("close(self, how)") });
  expect((await checkRevisions({ root: it.project.root, env: it.box.env })).broken).toEqual([]);
  expect(await it.badges()).toEqual({});
});
