import fc from "fast-check";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const files = { "src/a.py": "class Cart:\n    @staticmethod\n    def total():\n        pass\n\n    size = 1\n" };

it("takes a path, a name, a line or an id", async () => {
  const { select, project, id } = await rig(files);
  const selectors = [
    "src/a.py",
    "src/a.py::Cart.total",
    "src/a.py::total",
    "src/a.py:2",
    "./src/a.py:6",
    `${project.path("src/a.py")}:3:9`,
    await id("src/a.py:1"),
  ];
  const names = await Promise.all(selectors.map(async (each) => (await select(each)).name));
  expect(names).toEqual(["a.py", "total", "total", "total", "Cart", "total", "Cart"]);
});

it.each([
  ["src/a.py::Cart.totl", "Did you mean src/a.py::Cart.total?"],
  ["a.py::Cart", "Did you mean src/a.py::Cart?"],
  ["total", "Did you mean src/a.py::Cart.total?"],
  ["src/a.py:99", "src/a.py has no line 99. Its lines are 1 to 6."],
  ["../a.py", "is outside the project"],
])("explains %s", async (selector, message) => {
  await expect((await rig(files)).select(selector)).rejects.toThrow(message);
});

it("answers any selector with an agent or a clear error", async () => {
  const { select } = await rig(files);
  const piece = fc.oneof(
    fc.constantFrom(
      "src",
      "/",
      "a",
      ".py",
      "::",
      ":",
      "1",
      "..",
      "Cart",
      ".",
      "\0",
      "\n",
      "%",
      "'",
      "#2",
      "*",
      "x".repeat(300),
    ),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const property = fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 8 }), async (pieces) => {
    const outcome = await select(pieces.join("")).then(
      (agent) => agent.file_path,
      (error) => `${error.name} ${error.code}`,
    );
    expect(outcome).toMatch(/^(src\/a\.py|RemoraError (unknown_agent|outside_root|bad_path|invalid_params))$/);
  });
  await fc.assert(property, { seed: 5, numRuns: 600 });
});
