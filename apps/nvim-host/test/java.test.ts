import { expect, it } from "vitest";
import { onEachNeovim } from "./rig.ts";

const BOX = "class Box {\n  void add(int count) {\n    System.out.println(count);\n  }\n}\n";
const SHOP = "class Shop {\n  void fill(Box box) {\n    box.add(1);\n  }\n}\n";

onEachNeovim(({ edit }) => {
  it("keeps a Java method's note as an overload is typed above it, and tells its caller of a new parameter", async () => {
    const { nvim, host } = await edit({ files: { "Box.java": BOX, "Shop.java": SHOP }, args: ["+3", "Box.java"] });
    await nvim.keys(":RemoraNotes<CR>");
    await nvim.sees("Notes of Box.add");
    await nvim.keys("iNever negative<Esc>:wq<CR>");
    await nvim.keys("ggovoid add(String name) {}<Esc>:w<CR>");
    await nvim.selects("Box.add(String)");
    await nvim.keys("4G");
    await nvim.selects("Box.add(int)");
    await nvim.keys(":RemoraNotes<CR>");
    await nvim.sees("Never negative");
    await nvim.keys(":q<CR>:3s/count/count, int price/<CR>:w<CR>");
    await expect
      .poll(async () => (await host("ripple.plan")).callers)
      .toMatchObject([{ agent: { name: "fill" }, line: 3, certain: true }]);
  });
});
