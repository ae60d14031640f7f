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
    ["function user() { vague().run(); }", ["Job"]],
  ])("%s", async (code, expected) => {
    const app = `import { Job, load, vague } from "./lib.js";\n${code}`;
    expect(await runsOf({ "lib.js": lib, "app.js": app }, "app.js::user")).toEqual(expected);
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
