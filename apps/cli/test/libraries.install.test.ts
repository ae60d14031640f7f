import { spawn } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { startModelServer } from "@remora/test-kit/model-server";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { AGENT_STATUS } from "@remora/test-kit/status";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";
import { installer, MINUTES, pnpm } from "./installing.ts";

it(
  "the public packages pack cleanly, and an outside TypeScript project runs every example on them",
  async () => {
    const box = sandbox();
    const compilerOptions = {
      strict: true,
      module: "NodeNext",
      target: "ES2023",
      types: ["node"],
      outDir: "built",
      rootDir: ".",
    };
    const outside = box.project(
      { "package.json": '{ "type": "module" }', "tsconfig.json": JSON.stringify({ compilerOptions }) },
      { name: "outside" },
    );
    cpSync(`${CHECKOUT}/examples/libraries`, outside.root, { recursive: true });
    for (const folder of readdirSync(`${CHECKOUT}/packages`).map((name) => `${CHECKOUT}/packages/${name}`)) {
      if (JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).private) continue;
      await pnpm(folder, "pack", "--pack-destination", `${box.dir}/tarballs`);
    }
    const tarballs = readdirSync(`${box.dir}/tarballs`).map((name) => `${box.dir}/tarballs/${name}`);
    for (const tarball of tarballs)
      expect((await pnpm(CHECKOUT, "exec", "publint", "--strict", tarball)).stdout).toContain("All good");
    await installer(process.execPath)(outside.root, "npm", "install", ...tarballs, "typescript@5", "@types/node@20");
    for (const name of readdirSync(outside.path("node_modules/@remora"))) {
      expect(
        ["README.md", "LICENSE"].map((file) => existsSync(outside.path(`node_modules/@remora/${name}/${file}`))),
      ).toEqual([true, true]);
    }
    await execa(outside.path("node_modules/.bin/tsc"), { cwd: outside.root });

    const example = async (name, args = [], env = box.env) =>
      (await execa(process.execPath, [`built/${name}.js`, ...args], { cwd: outside.root, env, extendEnv: false }))
        .stdout;
    expect(await example("parse-signals")).toBe("BLOCKED: needs node < 20");

    for (const args of [
      [AGENT_STATUS, "daemon"],
      [outside.path("built/report-state.js"), "600"],
    ]) {
      const child = spawn(process.execPath, args, { env: box.env, stdio: "ignore" });
      box.defer(() => child.kill());
    }
    await expect.poll(() => example("render-bar")).toBe("api ●1");

    const project = box.project({ "a.py": "def one():\n    return 1\n\n\ndef two():\n    return one() + 1\n" });
    expect(await example("discover-agents", [project.root, "data"])).toBe("one <- two\ntwo <- ");

    const model = await startModelServer(box, [
      { calls: [{ name: "rewrite_self", input: { source: "def one():\n    return 11" } }] },
    ]);
    box.configure({ model: { base_url: `${model.url}/v1` } });
    expect(await example("run-turn", [project.root, "data", "a.py::one", "return 11"])).toBe("Done.");
    expect(project.read("a.py")).toContain("return 11");

    const claude = await startAnthropicServer(box, [
      write("hello.txt", "hello\n"),
      { text: "<axiom>COMPLETE</axiom>" },
    ]);
    const outcome = await example(
      "run-task",
      [project.root, "data", "Write hello.txt", "test -f hello.txt"],
      claudeEnv(box, claude),
    );
    expect(project.git("show", `${outcome.replace("done on ", "")}:hello.txt`)).toBe("hello");
  },
  20 * MINUTES,
);
