// Whatever a published package exports must keep working. A name may be added here, and never taken out.
import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";

const packages = new URL("../packages/", import.meta.url);

it("publishes these names and no others", async () => {
  const published = {};
  for (const folder of readdirSync(packages)) {
    const manifest = JSON.parse(readFileSync(new URL(`${folder}/package.json`, packages), "utf8"));
    if (manifest.private) continue;
    expect(Object.keys(manifest.publishConfig.exports)).toEqual(["."]);
    published[folder] = Object.keys(await import(`../packages/${folder}/src/index.ts`))
      .sort()
      .join(" ");
  }
  expect(published).toMatchInlineSnapshot(`
    {
      "claude": "ClaudeError EventRouter SessionManager SignalParser createClaudeBackend loadPersona parseSignals personaNames runClaude",
      "config": "findProject hostSocketPath loadConfig statusSocketPath",
      "guard": "spawnGuarded",
      "protocol": "RemoraError clientMethods configSchema decodeUserText errorCode errorMessage hostMethods liveStateSchema modelConfigSchema parseDuration statusConfigSchema statusMethods statusNotifications tasksConfigSchema",
      "rpc": "connect createPeer reportStatus",
      "swarm": "createOpenAiBackend openSwarm",
      "tasks": "Tasks",
      "tmux": "renderBar",
    }
  `);
});
