// Whatever a published package exports must keep working. A name may be added here, and never taken out.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";

const manifestOf = (folder) => JSON.parse(readFileSync(`packages/${folder}/package.json`, "utf8"));
const folders = readdirSync("packages").filter((folder) => !manifestOf(folder).private);

it("publishes types that hold without what is marked internal", () => {
  const options = "--ignoreConfig --noEmit --strict --module nodenext --target es2023 --types node".split(" ");
  const entries = folders.map((folder) => `packages/${folder}/dist/index.d.ts`);
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", [...options, ...entries], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

it("imports from a published package only what that one publishes", () => {
  const imports = folders.flatMap((folder) =>
    readdirSync(`packages/${folder}/dist`, { recursive: true })
      .filter((path) => path.endsWith(".js"))
      .flatMap(
        (path) => readFileSync(`packages/${folder}/dist/${path}`, "utf8").match(/(?<=")@remora\/[^"]+(?=")/g) ?? [],
      ),
  );
  const published = folders.flatMap((folder) =>
    Object.keys(manifestOf(folder).publishConfig.exports).map((path) => `@remora/${folder}${path.slice(1)}`),
  );
  expect(imports).toContain("@remora/protocol");
  expect(imports.filter((specifier) => !published.includes(specifier))).toEqual([]);
});

it("publishes these names and no others", async () => {
  const published = {};
  for (const folder of folders) {
    expect(Object.keys(manifestOf(folder).publishConfig.exports)).toEqual(
      folder === "protocol" ? [".", "./internal"] : ["."],
    );
    published[folder] = Object.keys(await import(`../packages/${folder}/src/index.ts`))
      .sort()
      .join(" ");
  }
  expect(published).toMatchInlineSnapshot(`
    {
      "claude": "ClaudeError EventRouter SessionManager SignalParser createClaudeBackend loadPersona parseSignals personaNames runClaude",
      "config": "findProject hostSocketPath loadConfig statusSocketPath",
      "guard": "runShell spawnGuarded",
      "protocol": "RemoraError clientMethods configSchema decodeUserText errorCode errorMessage hostMethods liveStateSchema modelConfigSchema parseDuration statusConfigSchema statusMethods statusNotifications tasksConfigSchema",
      "rpc": "connect createPeer reportStatus",
      "swarm": "createOpenAiBackend openSwarm",
      "tasks": "Tasks",
      "tmux": "renderBar",
    }
  `);
});
