import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { remora } from "@remora/test-kit/commands";
import { PLUGIN } from "@remora/test-kit/neovim";
import { expect, it } from "vitest";
import { onEachNeovim } from "./rig.ts";

onEachNeovim(({ edit, stage }) => {
  it("loads no module at start, and has commands but no keymaps without setup()", async () => {
    const { launch } = await stage();
    const nvim = await launch({ setup: null, args: [] });
    const loaded =
      "return vim.tbl_filter(function(name) return name:find('^remora') end, vim.tbl_keys(package.loaded))";
    expect(await nvim.lua(loaded)).toEqual([]);
    await nvim.keys(":e +4 dates.py<CR>:RemoraChat hello<CR>");
    await nvim.sees("Done.");
    expect(await nvim.lua("return vim.fn.maparg('<leader>ra') .. vim.fn.maparg('[[', 'n')")).not.toMatch(/remora/i);
  });

  it("never replaces the user's mappings with its defaults, and maps [[ only where there are agents", async () => {
    const { nvim } = await edit({
      init: `vim.keymap.set("n", "<leader>ra", "<Cmd>echo 'mine'<CR>") vim.keymap.set("n", "]]", "G")
        vim.keymap.set("n", "gs", "G")`,
      setup: "{ keymaps = { chat = false, state = 'gs' } }",
    });
    const mapped = (lhs: string) => nvim.lua("return vim.fn.maparg(..., 'n')", lhs);
    expect(await mapped("<leader>ra")).toContain("mine");
    expect(await mapped("<leader>rc")).toBe("");
    expect(await mapped("<leader>rr")).toContain("RemoraTrigger");
    expect(await mapped("gs")).toContain("show_raw_state");
    expect(await mapped("[[")).toBe("<Plug>(remora-parent)");
    expect(await mapped("]]")).not.toContain("remora");
    await nvim.keys(":e notes.txt<CR>:RemoraToggle<CR>");
    await nvim.sees("callers unknown");
    expect(await mapped("[[")).toBe("");
  });

  it("names each wrong option, uses its default, and reports its health", async () => {
    const { nvim } = await edit({ setup: "{ edits = 'ask', sidepanel = { widht = 30 }, auto = 1 }" });
    const messages = await nvim.messages();
    expect(messages).toContain('edits must be "apply" or "review", not "ask"');
    expect(messages).toContain("there is no option sidepanel.widht, only position, width");
    expect(messages).toContain("auto must be a table, not 1");
    await nvim.keys(":silent checkhealth remora<CR>");
    await expect
      .poll(() => nvim.text())
      .toMatch(/OK Node v\d+.*ERROR In setup\(\), edits must.*OK .*agents in 2 files/s);
  });

  it("has help for every command, <Plug> map, option and highlight group, with current tags", async () => {
    const { launch, box } = await stage();
    // conda-forge's Neovim 0.10 lacks the parser that its help filetype asks for.
    const nvim = await launch({ args: [], init: "vim.cmd('filetype plugin off')" });
    cpSync(join(PLUGIN, "doc"), join(box.dir, "doc"), { recursive: true });
    await nvim.lua("vim.cmd.helptags(...) require('remora.editor.highlights')", join(box.dir, "doc"));
    const tags = readFileSync(join(PLUGIN, "doc/tags"), "utf8");
    expect(tags).toBe(readFileSync(join(box.dir, "doc/tags"), "utf8"));
    const names = await nvim.lua<string[]>(`return vim.iter({
      vim.fn.map(vim.fn.getcompletion("Remora", "command"), "':' .. v:val"),
      vim.fn.map(vim.fn.getcompletion("Remora", "highlight"), "'hl-' .. v:val"),
      vim.fn.map(vim.tbl_keys(require("remora.editor.config").options), "'remora-config-' .. v:val"),
      vim.tbl_map(function(map) return map.lhs:match("^<Plug>%(remora.*") end, vim.api.nvim_get_keymap("n")),
    }):map(vim.tbl_values):map(function(list) return table.concat(list, " ") end):totable()`);
    expect(names.flatMap((list) => list.split(" ")).filter((name) => !`\n${tags}`.includes(`\n${name}\t`))).toEqual([]);
    await nvim.keys(":help remora<CR>");
    await nvim.sees("remora.txt");
  });

  it("works as a native package, linked by hand or by `remora setup nvim`", async () => {
    for (const isByHand of [true, false]) {
      const { launch, box } = await stage();
      const start = join(box.home, ".local/share/nvim/site/pack/remora/start");
      if (isByHand) {
        mkdirSync(start, { recursive: true });
        symlinkSync(PLUGIN, join(start, "remora"));
      } else {
        expect(await remora(box, ["setup", "nvim", "--yes"])).toMatchObject({ exitCode: 0 });
      }
      const nvim = await launch({ init: null });
      await nvim.selects("format_date");
    }
  });
});
