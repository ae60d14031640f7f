import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const listed = async ({ call }) => (await call("ripple.plan", {})).callers.map(({ agent }) => agent.qualified_name);
const point = (fields) => `from dataclasses import dataclass\n\n\n@dataclass\nclass Point:\n    ${fields}\n`;
const shop = (field, values = "1") =>
  `from lib import Point\n\n\ndef read(p: Point):\n    return p.${field}\n\n\ndef make():\n    return Point(${values})\n`;

it("badges the users of a field that is renamed or added, until they are mended", async () => {
  const it = await rig({ "lib.py": point("x: int"), "shop.py": shop("x") });
  await it.save({ "lib.py": point("left: int") });
  expect(await it.badges()).toEqual({ "shop.py::read": ["x was renamed to left in lib.py"] });
  expect(await listed(it)).toEqual(["read"]);
  await it.save({ "shop.py": shop("left") });
  expect(await it.badges()).toEqual({});

  await it.save({ "lib.py": point("left: int\n    top: int") });
  expect(await it.badges()).toEqual({ "shop.py::make": ["Point needs the field top"] });
  expect(await listed(it)).toEqual(["make"]);
  await it.save({ "shop.py": shop("left", "1, 2") });
  expect([await it.badges(), await listed(it)]).toEqual([{}, []]);
});

it("badges an import of a file that is not there, unless that may be one that is not read", async () => {
  const it = await rig({ ".gitignore": "generated/\n", "data.json": "{}", "a.ts": "export {};\n" });
  await it.save({ "a.ts": 'import "./data.json";\nimport "./generated/api";\nimport { b } from "./b";\n' });
  expect(await it.badges()).toEqual({ "a.ts::import ./b": ["there is no module at b"] });
  await it.save({ "b.ts": "export const b = 1;\n" });
  expect(await it.badges()).toEqual({});
});
