// The reference tables in docs/ are made from the schemas. `npm test -- references -u` writes them again.
import { readFileSync } from "node:fs";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { expect, it } from "vitest";
import * as z from "zod";
import * as protocol from "./index.ts";

const TYPES = {
  Agent: protocol.agentSchema,
  Message: protocol.messageSchema,
  Note: protocol.noteSchema,
  Link: protocol.linkSchema,
  Change: protocol.changeSchema,
  Proposal: protocol.proposalSchema,
  Applied: protocol.appliedSchema,
  TurnResult: protocol.turnResultSchema,
  TurnEvent: protocol.turnEventSchema,
  Buffer: protocol.bufferSchema,
  AgentState: protocol.agentStateSchema,
  SwarmStatus: protocol.swarmStatusSchema,
  LiveAgent: protocol.liveAgentSchema,
  LiveStatus: protocol.liveStatusSchema,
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
  const defaults = protocol.configSchema.parse({});
  return Object.entries(asJson(protocol.configSchema).properties)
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
  host: () => methods(protocol.hostMethods),
  client: () => methods(protocol.clientMethods),
  status: () => methods({ ...protocol.statusMethods, ...protocol.statusNotifications }),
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
  const json = `${JSON.stringify(protocol.configJsonSchema(), null, 2)}\n`;
  await expect(json).toMatchFileSnapshot(`${CHECKOUT}/docs/remora.schema.json`);
});
