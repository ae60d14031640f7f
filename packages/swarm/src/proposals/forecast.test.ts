import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";

const files = {
  "a.py": "def load(path):\n    return path\n",
  "b.py": "from a import load\n\n\ndef one():\n    return load(1)\n\n\ndef two():\n    return load(2)\n",
};
const STRICT = "def load(path, strict):\n    return path\n";
const places = ({ broken }) => broken.map(({ path, line, certain }) => `${path}:${line}${certain ? "" : "?"}`);

it("says what an edit would break, by the text that the asking client has now", async () => {
  const { chat, model, editor, badges } = await rig(files);
  model.play([rewrite(STRICT)]);
  const result = await chat("a.py::load");
  expect(places(result)).toEqual(["b.py:5", "b.py:9"]);
  expect(result.broken[0]).toMatchObject({ agent: "b.py::one", target: "a.py::load", column: 12 });
  expect(await badges()).toEqual({});

  const client = editor();
  await client.type("b.py", `# new\n${files["b.py"].replace("load(1)", "1")}`);
  expect(places(await client.call("proposal.get", { proposal_id: result.proposal_id }))).toEqual(["b.py:10"]);
});

it("finds nothing in a harmless edit, and names a user that it cannot read", async () => {
  const { chat, model } = await rig({ ...files, "run.rb": "load(1)\n" });
  model.play([rewrite("def load(path, strict=False):\n    return path\n")]);
  expect(await chat("a.py::load")).toMatchObject({ broken: [], unchecked: [] });
  model.play([rewrite(STRICT)]);
  expect((await chat("a.py::load")).unchecked.map(({ path }) => path)).toEqual(["run.rb"]);
});

it("says what a ripple would leave broken", async () => {
  const { call, save, model } = await rig(files, { config: { swarm: { parallel_turns: 1 } } });
  await save({ "a.py": STRICT });
  model.play(({ prompt, body }) =>
    prompt.includes("You are the function one") && body.messages.at(-1).role !== "tool"
      ? rewrite("def one():\n    return load(1, True)")
      : { text: "No." },
  );
  const result = await call("ripple.run");
  expect(places(result)).toEqual(["b.py:9"]);
  expect(places(await call("proposal.get", { proposal_id: result.proposal_id }))).toEqual(["b.py:9"]);
});
