import { expect, it } from "vitest";
import { calls, rig } from "../../test/rig.ts";

const TEXT = "import os\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 5\n";
const TEXT_TOOLS = { config: { model: { tool_calls: "text" } } };
const written = (source) => ({
  text: `<tool_call>${JSON.stringify({ name: "rewrite_self", arguments: { source } })}</tool_call>`,
});

it("starts every function's prompt alike, so that a server can cache that part", async () => {
  const { chat, model } = await rig({ "a.py": TEXT });
  await chat("a.py::f");
  await chat("a.py::g");
  const [first, second] = model.requests.map(({ body }) => [body.messages[0], body.tools]);
  expect(first).toEqual(second);
});

it("takes a function and its import from one reply of a model without native tools", async () => {
  const { chat, model } = await rig({ "a.py": TEXT }, TEXT_TOOLS);
  model.play([written("import re\n\ndef f():\n    return re")]);
  const { changes } = await chat("a.py::f");
  expect([changes[0].content, model.requests.length]).toEqual([
    TEXT.replace("os", "os\nimport re").replace("1", "re"),
    1,
  ]);
});

it("takes an import that the file only prints when it is asked for one", async () => {
  const { chat, model } = await rig({ "a.py": TEXT });
  model.play([
    calls("send_message", { to: "file", message: "import re" }),
    { text: "Asked." },
    { text: "```python\nimport re\n```" },
  ]);
  expect((await chat("a.py::f")).changes[0].content).toBe(TEXT.replace("os", "os\nimport re"));
});

it("says so when the model sends the same source back without a word", async () => {
  const { chat, model } = await rig({ "a.py": TEXT }, TEXT_TOOLS);
  model.play([written("def f():\n    return 1")]);
  expect(await chat("a.py::f")).toMatchObject({
    proposal_id: null,
    notices: [expect.stringContaining("made no edit")],
  });
});
