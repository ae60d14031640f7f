import { describe, expect, it } from "vitest";
import { LANGUAGES } from "../languages/index.ts";
import { parse, resolveProject } from "./fixtures/project.ts";
import { changedLookups } from "./lookups.ts";

/** The `run` methods that `user` calls. That name is too common to be matched on a value of unknown type. */
async function runsOf(files: Record<string, string>, user: string) {
  const { calls } = await resolveProject(files);
  return calls(user).flatMap((call) => /^call .*::(.*)\.run$/.exec(call)?.[1] ?? []);
}

describe("TypeScript", () => {
  const lib = `
    export class Job { run() {} }
    export class Other { run() {} }
    export type Listener = (job: Job) => void;
    export class Queue { constructor(start: (job: Job) => void) {} get(): Other {} }
    export function each(limit: number, visit: (other: Other, job: Job) => void) {}
    export function listen(listener?: Listener | null) {}
    export function watch(hooks: { onStart: Listener }) {}
    export function make() { return new Job(); }
    export const makeLater = async () => new Job();
    export function either(flag) { if (flag) return new Job(); return new Other(); }
    export function literal() { return { run() {} }; }
    export function shorthand() { return { run }; function run() {} }
    export function named() { const api = { run() {} }; return api; }`;

  it.each([
    ["each(1, (other, job) => job.run())", ["Job"]],
    ["new Queue(function (job) { job.run(); })", ["Job"]],
    ["listen((job) => job.run())", ["Job"]],
    ["watch({ onStart(job) { job.run(); } })", ["Job"]],
    ["watch({ onStart: (job) => job.run() })", ["Job"]],
    ["each(...rest, (job) => job.run())", []],
    ["unknown((job) => job.run())", []],
    ["return (job) => job.run()", ["Job"]],
    ["make().run()", ["Job"]],
    ["makeLater().then((job) => job.run())", ["Job"]],
    ["either(true).run()", []],
    ["literal().run()", ["literal"]],
    ["shorthand().run()", ["shorthand"]],
    ["named().run()", ["named.api"]],
    ["const [, job] = x as [Other, Job]; job.run()", ["Job"]],
    ["(x as Job | string).run()", []],
    ["props.job.run()", ["Job"]],
    ["props.load().run()", ["Other"]],
    ["new Map<string, Job>().get('a').run()", ["Job"]],
    ["for (const job of [...new Set<Job>().values()]) job.run()", ["Job"]],
    ["new Queue().get().run()", ["Other"]],
    ["const job = x ?? new Job(); job.run()", ["Job"]],
    ["(x ? new Job() : new Other()).run()", ["Job", "Other"]],
    ["if (y && x instanceof Job) x.run()", ["Job"]],
    ["if (!(x instanceof Job)) return; x.run()", ["Job"]],
    ["if (x instanceof Job) {} else x.run()", []],
    ["if (x instanceof Job || y) x.run()", []],
    ["if (x instanceof Job) { x = y; x.run(); }", []],
    ["if (x instanceof Job) y.map((x) => x.run())", []],
  ])("%s", async (code, expected) => {
    const app = `
      import { Job, Other, Queue, Listener, each, listen, watch } from "./lib";
      import { make, makeLater, either, literal, shorthand, named } from "./lib";
      function user(x, y, props: { job: Job; load: () => Other }): Listener { ${code} }`;
    expect(await runsOf({ "lib.ts": lib, "app.ts": app }, "app.ts::user")).toEqual(expected);
  });
});

it("is sure of a union's method only if just one side has it", async () => {
  const { calls } = await resolveProject({
    "a.ts": `
      import { Foreign } from "library";
      class A { run() {} close() {} }
      class B { run() {} }
      type Either = A | B;
      function both(x: A | B | null) { x.run(); x.close(); }
      function foreign(x: A | Foreign) { x.run(); }
      function named(x: Either) { x.run(); }`,
  });
  expect(calls("a.ts::both")).toEqual(["call a.ts::A.close", "call? a.ts::A.run", "call? a.ts::B.run"]);
  expect([...calls("a.ts::foreign"), ...calls("a.ts::named")]).toEqual([]);
});

describe("JSDoc", () => {
  const lib = `
    export class Job { run() {} }
    /** @returns {Promise<Job[]>} */
    export function load() {}
    /** @returns {Object} */
    export function vague() { return new Job(); }`;

  it.each([
    ["/** @param {Job|null} [x] */ function user(x) { x.run(); }", ["Job"]],
    ["/** @param {Array.<Job>} x */ export const user = (x = []) => x[0].run();", ["Job"]],
    ["/** @param {import('./lib.js').Job} x */ function user(x) { x.run(); }", ["Job"]],
    ["/** @typedef {import('./lib.js').Job} J */\n/** @param {J} x */ function user(x) { x.run(); }", ["Job"]],
    ["/** @import { Job as J } from './lib.js' */\n/** @param {?J} x */ function user(x) { x.run(); }", ["Job"]],
    ["/** @param {Job} x.job */ function user(x) { x.run(); }", []],
    ["/* @param {Job} x */ function user(x) { x.run(); }", []],
    ["function user(x) { /** @type {Job} */ const job = x; job.run(); }", ["Job"]],
    ["function user(x) { return /** @type {Job} */ (x).run(); }", ["Job"]],
    ["async function user() { for (const job of await load()) job.run(); }", ["Job"]],
    [
      "class A { constructor() { /** @type {Job} */ this.x = 0; this.x = this; } run() {} }\nfunction user() { new A().x.run(); }",
      ["Job"],
    ],
    ["function user() { vague().run(); }", ["Job"]],
  ])("%s", async (code, expected) => {
    const app = `import { Job, load, vague } from "./lib.js";\n${code}`;
    expect(await runsOf({ "lib.js": lib, "app.js": app }, "app.js::user")).toEqual(expected);
  });
});

describe("Python", () => {
  const lib = `
    class Job:
        def run(self): pass
    class Other:
        def run(self): pass
    class Pool:
        def __init__(self, job: Job, other=None):
            self.job = job
            self.other = other or Other()
        def get(self): return Other()
        @property
        def first(self): return self.job
    def pair() -> tuple[Other, Job]: pass
    def make(): return Pool(None)`;

  it.each([
    ["make().job.run()", ["Job"]],
    ["make().other.run()", ["Other"]],
    ["make().first.run()", ["Job"]],
    ["make().get().run()", ["Other"]],
    ["jobs.get('a').run()", ["Job"]],
    ["for job in sorted(jobs.values()): job.run()", ["Job"]],
    ["for name, job in jobs.items(): job.run()", ["Job"]],
    ["for name, job in jobs.items(): name.run()", []],
    ["for at, job in enumerate(jobs.values()): job.run()", ["Job"]],
    ["_, job = pair(); job.run()", ["Job"]],
    ["pair()[0].run()", ["Other"]],
    ["for job in [Job()]: job.run()", ["Job"]],
    ["cast(Job, x).run()", ["Job"]],
    ["if isinstance(x, Job): x.run()", ["Job"]],
    ["if not isinstance(x, Job): return\n  x.run()", ["Job"]],
    ["if not isinstance(x, Job): pass\n  x.run()", []],
    ["assert isinstance(x, Job)\n  x.run()", ["Job"]],
    ["if isinstance(x, Job): x = x.parent; x.run()", []],
  ])("%s", async (code, expected) => {
    const app = `from typing import cast\nfrom lib import Job, make, pair\ndef user(x, jobs: dict[str, Job]):\n  ${code}\n`;
    expect(await runsOf({ "lib.py": lib, "app.py": app }, "app.py::user")).toEqual(expected);
  });
});

describe("Rust", () => {
  const lib = `
    pub struct Job; impl Job { pub fn run(&self) {} }
    pub struct Other; impl Other { pub fn run(&self) {} }
    pub struct Wrapped(pub Job);
    pub enum Work { One(Other, Box<Job>), Many(Vec<Job>) }
    pub fn each<F: FnMut(&Job)>(visit: F) {}
    pub fn pair() -> (Other, Job) {}
    pub fn all() -> impl Iterator<Item = Job> {}`;

  it.each([
    ["jobs.iter().rev().for_each(|job| job.run());", ["Job"]],
    ["jobs.iter().map(|job| 1).for_each(|job| job.run());", []],
    ["if let Some(job) = jobs.last() { job.run(); }", ["Job"]],
    ["jobs.get(0).map(|job| job.run());", ["Job"]],
    ["for job in all() { job.run(); }", ["Job"]],
    ["each(|job| job.run());", ["Job"]],
    ["let (_, job) = pair(); job.run();", ["Job"]],
    ["pair().0.run();", ["Other"]],
    ["match x { Work::One(_, job) => job.run(), _ => {} }", ["Job"]],
    ["match x { Work::One(.., job) => job.run(), _ => {} }", []],
    ["let job = match x { Work::Many(ref all) => &all[0], _ => return }; job.run();", ["Job"]],
    ["let Wrapped(job) = x; job.run();", ["Job"]],
  ])("%s", async (code, expected) => {
    const app = `mod work; use work::*;\nfn user(x: X, jobs: &[Job]) { ${code} }`;
    expect(await runsOf({ "src/work.rs": lib, "src/lib.rs": app }, "src/lib.rs::user")).toEqual(expected);
  });
});

describe("LuaCATS", () => {
  const job = `
    ---@class app.Job
    ---@field after? app.Job the next one
    local Job = {}
    function Job:run() end
    ---@param visit fun(at: integer, job: app.Job)
    function Job:each(visit) end
    return Job`;
  const pool = `
    local M = {}
    ---@class Pool
    ---@field jobs table<string, app.Job>

    ---@return app.Job|nil job
    function M.first() end
    return M`;

  it.each([
    ["---@param x app.Job", "x:run()", ["Job"]],
    ["---@param x app.Job\n", "x:run()", []],
    ["---@param x app.Missing", "x:run()", []],
    ["--- @param x? app.Job[] some jobs", "for _, job in ipairs(x) do job.after:run() end", ["Job"]],
    ["---@param x Pool", "x.jobs[1]:run()", ["Job"]],
    ["---@param x app.Job", "x:each(function(_, job) job:run() end)", ["Job"]],
    ["", "pool.first():run()", ["Job"]],
    ["", "---@type app.Job\nlocal job = x\njob:run()", ["Job"]],
  ])("%s %s", async (comment, code, expected) => {
    const app = `local pool = require("app.pool")\n${comment}\nlocal function user(x)\n${code}\nend`;
    const files = { "lua/app/job.lua": job, "lua/app/pool.lua": pool, "lua/app/init.lua": app };
    expect(await runsOf(files, "lua/app/init.lua::user")).toEqual(expected);
  });
});

it("links again, after a function returns something else, only the files that use its result", async () => {
  const lib = (result) => `class A: pass\nclass B: pass\ndef make(): return ${result}()`;
  const { files, results } = await resolveProject({
    "lib.py": lib("A"),
    "calls.py": "from lib import make\nmake()",
    "uses.py": "from lib import make\nmake().run()",
  });
  const { outline } = await parse("lib.py", lib("B"));
  const keys = changedLookups(LANGUAGES, "lib.py", files.get("lib.py").outline, outline);
  const disturbed = [...results].filter(([, { lookups }]) => lookups.some((key) => keys.includes(key)));
  expect(disturbed.map(([path]) => path)).toEqual(["uses.py"]);
});
