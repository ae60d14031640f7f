import { expect, it } from "vitest";
import { AGENDA, onEachNeovim } from "./rig.ts";

const PLUGS = `for lhs, name in pairs({ ["]f"] = "next-function", ["[f"] = "prev-function", ["]k"] = "next-class",
  ["[k"] = "prev-class", ["]n"] = "next-mail", ["[n"] = "prev-mail" }) do
  vim.keymap.set({ "n", "o" }, lhs, "<Plug>(remora-" .. name .. ")")
end`;

onEachNeovim(({ edit }) => {
  it("selects the innermost agent on any motion, and walks the tree", async () => {
    const { nvim } = await edit({ args: ["agenda.py"], init: PLUGS });
    for (const [keys, name] of [
      ["5G0", "Agenda.title"],
      ["/return 0<CR>", "Agenda.size"],
      ["7G", "Agenda"],
      ["11G", "agenda.py"],
      ["6G[[", "Agenda"],
      ["]]", "Agenda.title"],
      ["[[[[", "agenda.py"],
      ["2]f", "Agenda.size"],
      ["]f", "reminder"],
      ["[f", "Agenda.size"],
      ["[k", "Agenda"],
      ["<C-o>", "Agenda.size"],
      [":RemoraParent<CR>", "Agenda"],
      ["gg]k", "Agenda"],
    ]) {
      await nvim.keys(keys);
      await nvim.selects(name);
    }
    await nvim.keys("5G^d]f");
    await nvim.holds(AGENDA.replace(/def title.*\n.*\n\n {4}/, ""));
  });

  it("keeps ranges right while the user types, with no word from the host", async () => {
    const { nvim, host } = await edit();
    const { pid } = await host("swarm.status");
    process.kill(pid, "SIGSTOP");
    try {
      await nvim.keys("ggO# one<CR># two<CR># three<Esc>7Gopass<CR>pass<Esc>");
      await nvim.keys("10G");
      await nvim.selects("format_date");
      await nvim.keys("11G");
      await nvim.selects("dates.py");
      await nvim.keys("13G");
      await nvim.selects("format_time");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await nvim.keys("Go<CR><C-u>def fresh():<CR>return 1<Esc>");
    await nvim.selects("fresh");
  });

  it("tells apart agents on one line, after wide characters", async () => {
    const line = 'const s = "é😀"; function one() {} function two() {} class Box { open() {} }';
    const { nvim } = await edit({ files: { "a.ts": `${line}\n` }, args: ["a.ts"], init: PLUGS });
    for (const [keys, name] of [
      ["/two<CR>", "two"],
      ["?one<CR>", "one"],
      ["/Box<CR>", "Box"],
      ["/open<CR>", "Box.open"],
      ["$", "Box"],
      ["0]f", "one"],
    ]) {
      await nvim.keys(keys);
      await nvim.selects(name);
    }
    expect(await nvim.cursor()).toEqual([1, Buffer.byteLength(line.slice(0, line.indexOf("function")))]);
  });

  it("chooses among children, and finds agents in other files", async () => {
    const { nvim } = await edit({ args: ["+4", "agenda.py"] });
    await nvim.keys(":RemoraChildren<CR>");
    await nvim.sees("2: Agenda.size  method  agenda.py:8");
    await nvim.keys("2<CR>");
    await nvim.selects("Agenda.size");
    await nvim.keys(":copen<CR>:RemoraFind format_time<CR>");
    await nvim.sees("1: format_time  function  dates.py:8");
    await nvim.keys("1<CR>");
    await nvim.selects("format_time");
    expect(await nvim.lua("return vim.fn.expand('%')")).toBe("dates.py");
    await nvim.sees("[Quickfix List]");
  });

  it("goes from mail to mail round the project, and shows badges, signs and a statusline", async () => {
    const { nvim, host } = await edit({
      init: `${PLUGS} vim.o.statusline = "<%{v:lua.require'remora'.statusline()}>"`,
      setup: "{ indicators = { status_icon = true } }",
    });
    for (const name of ["dates.py::format_time", "agenda.py::reminder"]) {
      await host("agent.send", { agent_id: name, message: "One" });
    }
    await host("agent.send", { agent_id: "dates.py::format_time", message: "Two" });
    await nvim.sees("✉ def format_time(moment): [2]\n");
    await nvim.keys("]n");
    await nvim.sees("<format_time [2]>");
    await nvim.keys("]n");
    await nvim.sees("<reminder [1]>");
    await nvim.keys("[n");
    await nvim.selects("format_time");
    await nvim.keys(":RemoraClear<CR>");
    await nvim.sees("Cleared 3 messages.");
    await expect.poll(() => nvim.screen()).not.toContain("[2]");
  });
});
