// biome-ignore-all lint/suspicious/noTemplateCurlyInString: remora.yaml writes variables that way
import { symlinkSync } from "node:fs";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { findProject, loadConfig } from "./index.ts";
import { revokeTrust, trustedFiles, trustProject } from "./internal.ts";

function load(yaml, env = {}) {
  const box = sandbox();
  writeFiles(box.home, { ".config/remora/remora.yaml": yaml });
  return loadConfig({ ...box.env, ...env });
}

const yaml = "# café\nmodel:\n  default_model: mine # a comment\nswarm:\n  poll: yes\n";

it.each([
  ["a BOM and CRLF", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${yaml}`, "utf16le")],
  ["Latin-1", Buffer.from(yaml, "latin1")],
])("reads a file saved with %s", (_, bytes) => {
  expect(load(bytes)).toMatchObject({
    errors: [],
    notices: [],
    config: { model: { default_model: "mine" }, swarm: { poll: true } },
  });
});

it.each(["", "# nothing yet\n", "model:\n", "model:\n  base_url:\n"])("takes %j as the defaults", (text) => {
  expect(load(text)).toMatchObject({ errors: [], config: { model: { base_url: "http://localhost:8000/v1" } } });
});

it.each([
  ["model:\n  backend: [\n", /remora.yaml:\d: /],
  ["model:\n\tbackend: claude\n", /remora.yaml:2: Tabs/],
  ["\nmodel:\n  backend: gpt\n", /remora.yaml:3: model.backend: .*"openai"\|"claude"\|"local"/],
  ["model: claude\n", /remora.yaml:1: expected keys indented below "model:"/],
  ["model:\n  api_key: ${NOPE}\n", /remora.yaml:2: model.api_key: the environment variable NOPE is not set/],
])("names the line of a mistake in %j", (text, message) => {
  expect(load(text).errors).toEqual([expect.stringMatching(message)]);
});

it("takes a number in quotes, and a key made of digits", () => {
  expect(load('model:\n  prompt_tokens: "4000"\n  api_key: 1234\n').config.model).toMatchObject({
    prompt_tokens: 4000,
    api_key: "1234",
  });
});

it.each(["model:\n  backend:\u00a0claude\n", "model:\n\u00a0\u00a0backend: claude\n"])(
  "names the line of a no-break space in %j",
  (text) => expect(load(text).errors).toEqual([expect.stringMatching(/remora.yaml:2: .* no-break space/)]),
);

it("fills in variables, and points out unknown keys", () => {
  const { config, notices } = load("model:\n  api_key: ${KEY}\n  modle: x\n", { KEY: "sk-$&1" });
  expect([config.model.api_key, notices]).toEqual(["sk-$&1", [expect.stringContaining('3: model has no key "modle"')]]);
});

it("applies a project's settings only while they are as the user trusted them", () => {
  const box = sandbox();
  const files = box.project({
    "remora.yaml": "daemon:\n  log_level: debug\nmodel:\n  base_url: http://127.0.0.1:1/v1\n",
  });
  const project = findProject(files.root);
  const state = () => {
    const { config, notices, trusted } = loadConfig(box.env, project);
    return [
      config.daemon.log_level,
      config.model.base_url.includes(":1/"),
      trusted,
      notices.join().includes("remora trust"),
    ];
  };
  expect(state()).toEqual(["debug", false, false, true]);
  trustProject(box.env, project);
  expect(state()).toEqual(["debug", true, true, false]);
  files.write({ ".claude/settings.json": "{}" });
  expect(state()).toEqual(["debug", false, false, true]);
  trustProject(box.env, project);
  revokeTrust(box.env, project);
  expect(state()).toEqual(["debug", false, false, true]);
});

it("guards linked skills, and answers at once when links lead in a circle", () => {
  const box = sandbox();
  const files = box.project({ ".claude/skills/own/SKILL.md": "own", "shared/SKILL.md": "shared", "src/a.py": "" });
  const links = { a: "..", b: "..", c: "../..", d: ".", "own/e": "..", linked: "../../shared" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, files.path(`.claude/skills/${name}`));
  const project = findProject(files.root);
  expect(trustedFiles(project)).toEqual([".claude/skills/linked/SKILL.md", ".claude/skills/own/SKILL.md"]);
  trustProject(box.env, project);
  expect(loadConfig(box.env, project).trusted).toBe(true);
  files.write({ "SKILL.md": "now the root is a skill" });
  expect(loadConfig(box.env, project).trusted).toBe(false);
});

it("takes languages only from the user's own file, with paths from its folder", () => {
  const box = sandbox();
  const languages = (name) =>
    `swarm:\n  languages:\n    ${name}: {extensions: [ex], grammar: g.wasm, query: ~/q.scm}\n`;
  writeFiles(box.home, { ".config/remora/remora.yaml": languages("mine") });
  const project = findProject(box.project({ "remora.yaml": languages("theirs") }).root);
  trustProject(box.env, project);
  const { config, notices } = loadConfig(box.env, project);
  const mine = { extensions: ["ex"], grammar: `${box.home}/.config/remora/g.wasm`, query: `${box.home}/q.scm` };
  expect([config.swarm.languages, notices]).toEqual([{ mine }, [expect.stringContaining("is ignored here")]]);
});
