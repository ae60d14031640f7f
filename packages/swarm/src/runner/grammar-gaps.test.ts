import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";

const menu = (parameters, text) => `export function menu(${parameters}) {\n  return <p>${text}</p>;\n}\n`;
const page =
  'import { menu } from "./menu";\n\nexport function page() {\n  return <a href="?a=1&b=2">{menu(1)}</a>;\n}\n';

it("tells a caller of a new parameter, though the grammar stumbles on both", async () => {
  const { save, badges } = await rig({ "menu.tsx": menu("day", "Fish & chips"), "page.tsx": page });
  await save({ "menu.tsx": menu("day, size: ", "Fish & chips") });
  expect(await badges()).toEqual({});
  await save({ "menu.tsx": menu("day, size", "Fish & chips") });
  expect(Object.keys(await badges())).toEqual(["page.tsx::page"]);
});

it("holds for review an edit that brings in what the grammar cannot read", async () => {
  const { chat, model } = await rig({ "menu.tsx": menu("day", "Fish") });
  model.play([rewrite(menu("day", "Fish & chips"))]);
  const { changes, needs_review } = await chat("menu.tsx::menu");
  expect(changes[0].content).toBe(menu("day", "Fish & chips"));
  expect(needs_review).toMatch(/Fish & chips.* in menu\.tsx, so the edit waits for your review/);
});
