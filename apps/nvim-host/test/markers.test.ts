import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { LANGUAGES } from "../../../packages/swarm/src/analysis/languages/index.ts";

const markers = [...new Set(LANGUAGES.all.flatMap((language) => language.markers ?? []))];

it("gives the plugin the project markers of the list of languages", async () => {
  const lines = [
    "-- The files that mark a project's root, from the languages' descriptors. `npm test -- markers -u` writes this file.",
    "return {",
    ...markers.map((name) => `  ${JSON.stringify(name)},`),
    "}",
  ];
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("../runtime/lua/remora/host/markers.lua");
});

it("names each of them in the help", () => {
  const help = readFileSync(new URL("../runtime/doc/remora.txt", import.meta.url), "utf8");
  expect(markers.filter((name) => !help.includes(name))).toEqual([]);
});
