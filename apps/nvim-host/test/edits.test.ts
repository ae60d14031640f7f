import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

onEachNeovim(({ edit, stage }) => {
  /** An editor whose turn is under way, and ends in WITH_ZONE when the test says so. */
  async function midTurn() {
    const reply = gate();
    const staged = await edit({ model: [{ ...rewrite(WITH_ZONE), text: ["Working", reply.opened] }] });
    await staged.nvim.keys(":RemoraChat add timezone support<CR>");
    await staged.nvim.sees("Working");
    return { ...staged, finish: reply.open };
  }

  it("keeps the cursor, marks and folds, and highlights the change for a moment", async () => {
    const { nvim, finish } = await midTurn();
    await nvim.keys("4Gma5Gmb8Gzfj5Gfs");
    await nvim.lua(`vim.api.nvim_create_autocmd("User", { pattern = "RemoraApplied", callback = function()
      flashed = vim.inspect_pos(0, 4, 6).extmarks[1].opts.hl_group end })`);
    finish();
    await nvim.holds(DATES_WITH_ZONE);
    expect(await nvim.cursor()).toEqual([6, 18]);
    expect(await nvim.lua(`return { vim.fn.line("'a"), vim.fn.line("'b"), vim.fn.foldclosed(10) }`)).toEqual([4, 6, 9]);
    await expect.poll(() => nvim.lua("return flashed")).toBe("RemoraChanged");
    await expect.poll(() => nvim.lua("return vim.inspect_pos(0, 4, 6).extmarks")).toEqual([]);
  });

  it("keeps text typed while the agent works, and the edit is an undo step of its own", async () => {
    const { nvim, finish } = await midTurn();
    await nvim.keys("GA  # before");
    await nvim.sees("# before");
    finish();
    await nvim.sees("astimezone");
    await nvim.keys(" after<Esc>");
    await nvim.holds(DATES_WITH_ZONE.replace(/\n$/, "  # before after\n"));
    await nvim.keys("u");
    await nvim.holds(DATES_WITH_ZONE.replace(/\n$/, "  # before\n"));
    await nvim.keys("u");
    await nvim.holds(DATES.replace(/\n$/, "  # before\n"));
    await nvim.keys("u");
    await nvim.holds(DATES);
  });

  it("loses no key of a user who types without a pause as the edit lands", async () => {
    const { nvim, finish } = await midTurn();
    await nvim.keys("GA  # ");
    finish();
    let typed = "";
    await until(async () => {
      typed += typed.length % 10;
      await nvim.keys(typed.slice(-1));
      return nvim.screen().includes("astimezone") || typed.length === 150;
    });
    await nvim.keys("<Esc>");
    await nvim.holds(DATES_WITH_ZONE.replace(/\n$/, `  # ${typed}\n`));
  });

  it("leaves a conflict for review, with the typing kept, when the user changes the same lines", async () => {
    const { nvim, finish } = await midTurn();
    await nvim.keys("4Gf)i, style<Esc>");
    await nvim.sees("moment, style");
    finish();
    await nvim.sees("waits for :RemoraReview");
    expect(await nvim.text()).toBe(DATES.replace("(moment)", "(moment, style)"));
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("1/1 dates.py (conflict)");
    await nvim.keys("a");
    await nvim.sees("1: Accept, with conflict markers");
    await nvim.keys("1<CR>");
    await expect.poll(() => nvim.text("^dates.py")).toMatch(/<{7}[\s\S]*moment, style[\s\S]*zone=None[\s\S]*>{7}/);
  });

  it("follows a function that the user moves below a look-alike during the turn", async () => {
    const define = (name: string, extra = "") => `def ${name}(lock):\n    lock.check()\n${extra}    lock.wait()\n\n\n`;
    const [logged, reply] = [define("acquire", "    log()\n"), gate()];
    const { nvim } = await edit({
      files: { "lock.py": define("acquire") + define("release") },
      args: ["lock.py"],
      model: [{ ...rewrite(logged), text: ["Working", reply.opened] }],
    });
    await nvim.keys(":RemoraChat log it<CR>");
    await nvim.sees("Working");
    await nvim.keys(":1,5move $<CR>");
    await nvim.holds(define("release") + define("acquire"));
    reply.open();
    await nvim.holds(define("release") + logged);
  });

  it("applies a chat's edit to an empty file", async () => {
    const source = "def one():\n    return 1\n";
    const { nvim } = await edit({ files: { "new.py": "" }, args: ["new.py"], model: [rewrite(source)] });
    await nvim.keys(":RemoraChat write it<CR>");
    await nvim.holds(source);
  });

  it("applies nothing unseen after the branch changed during the turn", async () => {
    const { nvim, project, finish } = await midTurn();
    project.git("switch", "-qc", "other");
    finish();
    await nvim.sees("waits for :RemoraReview");
    expect(await nvim.text()).toBe(DATES);
  });

  it("follows a file that a terminal agent edits, even without 'autoread', unless it has unsaved changes", async () => {
    const { nvim, project, host } = await edit({ init: "vim.o.autoread = false" });
    const longer = `def first():\n    pass\n\n\n${DATES}`;
    project.write({ "dates.py": longer });
    await nvim.holds(longer);
    await nvim.keys("8G");
    await nvim.selects("format_date");
    expect(await nvim.lua("return vim.fn.eval('&autoread')")).toBe(0);

    await nvim.keys("ggA  # mine<Esc>");
    await nvim.sees("# mine");
    project.write({ "dates.py": DATES });
    await host("swarm.index");
    await nvim.keys(":RemoraStatus<CR>");
    await nvim.sees("Host     connected");
    expect(await nvim.text("dates.py")).toContain("# mine");
  });

  it("keeps CRLF, a BOM, tabs, no final newline, the run bit and a symlink", async () => {
    const source = '\ufeffdef greet():\r\n\treturn "é😀"\r\n\r\ndef other():\r\n\tpass';
    const { open, project } = await stage({
      files: { "real file.py": source },
      model: [rewrite('def greet():\n\tprint(1)\n\treturn "è😀"')],
      init: "vim.o.fixendofline = false",
    });
    chmodSync(project.path("real file.py"), 0o755);
    symlinkSync("real file.py", project.path("link.py"));
    const nvim = await open({ args: ["link.py"] });
    await nvim.keys(":RemoraChat print first<CR>");
    await nvim.sees("made its edit");
    await nvim.keys(":w<CR>");
    await expect.poll(() => project.read("link.py")).toBe(source.replace('\treturn "é', '\tprint(1)\r\n\treturn "è'));
    expect(lstatSync(project.path("link.py")).isSymbolicLink()).toBe(true);
    expect(statSync(project.path("link.py")).mode & 0o100).toBe(0o100);
  });

  it("damages no bytes of a Latin-1 or a binary file, and a half-typed function stays selected", async () => {
    const latin = Buffer.from("# caf\xe9\ndef greet():\n    pass\n", "latin1");
    const { nvim, project } = await edit({
      files: { "dates.py": DATES, "latin.py": latin, "blob.py": Buffer.from([0, 0xff, 0xfe, 10, 0xc3]) },
    });
    await nvim.keys("oif (moment<Esc>:RemoraToggle<CR>");
    await nvim.sees("│dates.py:4-");
    await nvim.selects("format_date");
    await nvim.keys(":e ++bin ++enc=utf-8 ++bad=keep blob.py<CR>");
    await nvim.sees("This file has no agents");
    await nvim.keys(":e latin.py<CR>:RemoraStatus<CR>");
    await nvim.sees("Host     connected");
    await nvim.keys("qGo# é<Esc>:w<CR>");
    await expect.poll(() => readFile(project.path("latin.py"), "latin1")).toMatch(/^# caf\xe9\n.*# \xe9\n$/s);
  });

  it("leaves no trace of text that was never saved", async () => {
    const { nvim, host } = await edit();
    await nvim.keys("Go<CR><C-u>def fresh():<CR>return 1<Esc>");
    await nvim.selects("fresh");
    await nvim.keys(":e!<CR>");
    await nvim.selects("format_time");
    expect((await host("swarm.find", { query: "fresh" })).total).toBe(0);
  });
});
