// The reference tables in docs/ are made from the schemas. `npm test -- references -u` writes them again.
import { readFileSync } from "node:fs";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { expect, it } from "vitest";
import * as z from "zod";
import { agentSchema, agentStateSchema, linkSchema, messageSchema, noteSchema } from "./agent.ts";
import { configJsonSchema, configSchema } from "./config.ts";
import { bufferSchema, clientMethods } from "./editor.ts";
import { hostMethods, swarmStatusSchema } from "./host.ts";
import { appliedSchema, changeSchema, proposalSchema, turnResultSchema } from "./proposal.ts";
import { liveAgentSchema, liveStatusSchema, statusMethods, statusNotifications } from "./status.ts";
import { turnEventSchema } from "./turn.ts";

const TYPES = {
  Agent: agentSchema,
  Message: messageSchema,
  Note: noteSchema,
  Link: linkSchema,
  Change: changeSchema,
  Proposal: proposalSchema,
  Applied: appliedSchema,
  TurnResult: turnResultSchema,
  TurnEvent: turnEventSchema,
  Buffer: bufferSchema,
  AgentState: agentStateSchema,
  SwarmStatus: swarmStatusSchema,
  LiveAgent: liveAgentSchema,
  LiveStatus: liveStatusSchema,
};

const asJson = (schema) => z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
const cell = (text) => text.replaceAll("|", "\\|");
const code = (text) => `\`${cell(text)}\``;
const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

/** A short notation: plain fields by name, and the types above by theirs. */
function describe(json, self = undefined) {
  if (json.anyOf || json.oneOf)
    return (json.anyOf ?? json.oneOf)
      .map((each) => describe(each))
      .filter((text) => text !== "")
      .join(" | ");
  if (json.enum || json.const) return (json.enum ?? [json.const]).map((value) => JSON.stringify(value)).join(" | ");
  if (json.type === "array") return `[${describe(json.items ?? {}) || "…"}]`;
  if (!json.properties) return "";
  const has = ([key, value]) => JSON.stringify(json.properties[key]) === JSON.stringify(value);
  const [base, baseSchema] =
    Object.entries(TYPES).find(
      ([name, type]) => name !== self && type.shape && Object.entries(asJson(type).properties).every(has),
    ) ?? [];
  const fields = Object.entries(json.properties)
    .filter(([key]) => !baseSchema?.shape[key])
    .map(([key, value]) => {
      const inner = value.oneOf && key === "event" ? "TurnEvent" : describe(value);
      return `${key}${json.required?.includes(key) ? "" : "?"}${inner && `: ${inner}`}`;
    });
  return base && fields.length === 0 ? base : `{${[...(base ? [`…${base}`] : []), ...fields].join(", ")}}`;
}

function methods(all) {
  const rows = Object.entries(all).map(([name, { summary, params, result, positional }]) => [
    code(name),
    code(describe(asJson(params))) + (positional ? ` or ${code(`[${positional.join(", ")}]`)}` : ""),
    result ? code(describe(asJson(result))) : "",
    cell(summary),
  ]);
  return table(["Method", "Params", "Result", "Meaning"], rows);
}

function keys() {
  const defaults = configSchema.parse({});
  return Object.entries(asJson(configSchema).properties)
    .map(([section, { properties }]) => {
      const rows = Object.entries(properties).map(([key, json]) => [
        code(key),
        code(JSON.stringify(defaults[section][key])),
        cell(json.description) + (json.enum ? `: ${json.enum.map(code).join(", ")}` : ""),
      ]);
      return `### \`${section}\`\n\n${table(["Key", "Default", "Meaning"], rows)}`;
    })
    .join("\n\n");
}

const PARTS = {
  keys,
  types: () =>
    table(
      ["Type", "Fields"],
      Object.entries(TYPES).map(([name, type]) => [name, code(describe(asJson(type), name))]),
    ),
  host: () => methods(hostMethods),
  client: () => methods(clientMethods),
  status: () => methods({ ...statusMethods, ...statusNotifications }),
};

it.each(["protocol.md", "configuration.md"])("docs/%s agrees with the schemas", async (name) => {
  const path = `${CHECKOUT}/docs/${name}`;
  const marked = /(<!-- generated: (\w+) -->\n)[\s\S]*?(<!-- end -->)/g;
  const page = readFileSync(path, "utf8");
  expect(page).toMatch(marked);
  await expect(page.replace(marked, (_, start, part, end) => `${start}${PARTS[part]()}\n${end}`)).toMatchFileSnapshot(
    path,
  );
});

it("docs/remora.schema.json agrees with the schema", async () => {
  const json = `${JSON.stringify(configJsonSchema(), null, 2)}\n`;
  await expect(json).toMatchFileSnapshot(`${CHECKOUT}/docs/remora.schema.json`);
});
