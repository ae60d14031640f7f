// A program written against 0.1.0 must still compile. If this fails, mend the product: the fixture is never regenerated.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CHECKOUT } from "../packages/test-kit/src/sandbox.ts";
import { sandbox } from "../packages/test-kit/src/vitest.ts";

const RELEASED = join(CHECKOUT, "scripts/fixtures/types-0.1.0");
const PACKAGES = ["claude", "config", "guard", "protocol", "rpc", "swarm", "tasks", "tmux"];

/** What the compiler says of the released exports, when each package's types are at `entryOf(name)`. */
function compile(entryOf) {
  const paths = Object.fromEntries(PACKAGES.map((name) => [`@remora/${name}`, [entryOf(name)]]));
  const compilerOptions = {
    noEmit: true,
    noErrorTruncation: true,
    // The released declarations must compile too, or a lost import would turn them into `any`.
    skipLibCheck: false,
    typeRoots: [join(CHECKOUT, "node_modules/@types")],
    paths: { ...paths, zod: [join(CHECKOUT, "packages/protocol/node_modules/zod/index.d.ts")] },
  };
  const files = ["exports.ts", "program.ts"].map((file) => join(RELEASED, file));
  const config = JSON.stringify({ extends: join(CHECKOUT, "tsconfig.base.json"), compilerOptions, files });
  const { root } = sandbox().project({ "tsconfig.json": config }, { git: false });
  const { stdout, status } = spawnSync(join(CHECKOUT, "node_modules/.bin/tsc"), ["-p", root], { encoding: "utf8" });
  return { stdout, status };
}

/** Compiles against a copy of the released types with these replacements made. */
function compileChanged(changes) {
  const texts = Object.fromEntries(
    PACKAGES.map((name) => [`${name}.d.ts`, readFileSync(join(RELEASED, `${name}.d.ts`), "utf8")]),
  );
  for (const [name, from, to] of changes) {
    expect(texts[`${name}.d.ts`]).toContain(from);
    texts[`${name}.d.ts`] = texts[`${name}.d.ts`].replaceAll(from, to);
  }
  const { root } = sandbox().project({ ...texts, "package.json": '{"type": "module"}' }, { git: false });
  return compile((name) => join(root, `${name}.d.ts`));
}

it("publishes types that take every program written against 0.1.0", () => {
  const publishedEntry = (name) => {
    const { publishConfig } = JSON.parse(readFileSync(join(CHECKOUT, "packages", name, "package.json"), "utf8"));
    return join(CHECKOUT, "packages", name, publishConfig.exports["."].types);
  };
  expect(compile(publishedEntry)).toEqual({ stdout: "", status: 0 });
});

it("lets an export, a field, an option, a variant, a config key and an RPC method be added", () => {
  const method = "readonly fresh: { summary: string; params: z.ZodObject<{ a: z.ZodString }>; result: z.ZodString };";
  expect(
    compileChanged([
      ["tmux", "export { renderBar }", "export { renderBar, renderBar as other }"],
      ["tmux", "plain?: boolean;", "plain?: boolean; wide?: boolean;"],
      ["tmux", "options: RenderOptions)", "options: RenderOptions, more?: number)"],
      ["tasks", "get(id: string): Task;", "get(id: string): Task; count(): number;"],
      ["tasks", 'pending: "pending";', 'pending: "pending"; queued: "queued";'],
      ["claude", "type ClaudeEvent = ", 'type ClaudeEvent = { type: "fresh" } | '],
      ["protocol", "qualified_name: z.ZodString;", "qualified_name: z.ZodString; column: z.ZodNumber;"],
      ["protocol", "base_url: ", "fresh: z.ZodDefault<z.ZodString>; base_url: "],
      ["protocol", "declare const hostMethods: {", `declare const hostMethods: { ${method}`],
      ["protocol", "declare const clientMethods: {", `declare const clientMethods: { ${method}`],
    ]),
  ).toEqual({ stdout: "", status: 0 });
});

it("refuses whatever is removed, narrowed or newly required, and names it", () => {
  const changes = [
    ["config", "export { findProject, ", "export { ", "config.findProject is gone"],
    ["swarm", "export type { Client, ", "export type { ", "no exported member 'Client'"],
    ["swarm", "watch?: boolean;", "", "swarm.openSwarm.parameter.0.watch is gone"],
    ["tmux", 'route: "option" | "script"', 'route: "option"', "tmux.renderBar.parameter.1.route is narrowed"],
    ["tmux", "plain?: boolean;", "plain: boolean;", "tmux.renderBar.parameter.1.plain is narrowed"],
    ["guard", "cwd?: string;", "cwd?: string; user: string;", "guard.spawnGuarded.parameter.2.user is required"],
    ["tasks", "get(id: string): Task;", "get(id: string): Task | undefined;", "tasks.Tasks().get() is widened"],
    ["tasks", "cancel(id: string)", 'cancel(id: "last")', "tasks.Tasks().cancel.parameter.0 is narrowed"],
    ["claude", '{ type: "signal"; signal: Signal; } | ', "", "claude.ClaudeEvent.signal is gone"],
    ["protocol", 'readonly "agent.log":', 'readonly "agent.story":', "protocol.hostMethods.agent.log is gone"],
    ["protocol", "base_url: ", "url: ", "protocol.modelConfigSchema.input.base_url is gone"],
    ["protocol", "start_line: z.ZodNumber;", "", "protocol.hostMethods.agent.select.result.start_line is gone"],
    [
      "protocol",
      "reason: z.ZodOptional<z.ZodString>",
      "reason: z.ZodString",
      "proposal.reject.params.input.reason is narrowed",
    ],
  ];
  const { stdout } = compileChanged(changes);
  expect(changes.map((change) => change[3]).filter((sentence) => !stdout.includes(sentence))).toEqual([]);
});
