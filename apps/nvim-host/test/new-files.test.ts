import { existsSync } from "node:fs";
import { remora } from "@remora/test-kit/commands";
import { expect, it } from "vitest";
import { DATES, onEachNeovim, rewrite } from "./rig.ts";

onEachNeovim(({ edit }) => {
  it("fills a buffer that was never saved, and then reviews, accepts and undoes a new file", async () => {
    const create = (path, content) => ({ calls: [{ name: "create_file", input: { path, content } }] });
    const [code, test] = ["def one():\n    return 1\n", "def test_one():\n    assert True\n"];
    const { nvim, project } = await edit({
      model: [create("lib/one.py", code), {}, create("tests/test_one.py", test)],
    });
    await nvim.keys(":edit lib/one.py<CR>:RemoraChat write one()<CR>");
    await nvim.holds(code, "lib/one.py");
    await nvim.keys(":RemoraChat test it<CR>");
    await nvim.sees("waits for :RemoraReview");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("assert True");
    await nvim.keys("a");
    await nvim.sees("Applied in 1 file");
    expect([project.read("tests/test_one.py"), existsSync(project.path("lib"))]).toEqual([test, false]);
    await nvim.keys(":RemoraUndo<CR>");
    await expect.poll(() => existsSync(project.path("tests"))).toBe(false);
  });

  it("runs a trusted project's checks when an accepted edit is saved, and lists why they failed", async () => {
    const yaml = `swarm:\n  check_after_accept: true\ntasks:\n  checks: ["! grep -Hn None dates.py"]\n`;
    const { nvim, box, project, host } = await edit({
      files: { "dates.py": DATES, "remora.yaml": yaml },
      model: [rewrite("def format_date(moment):\n    return None")],
    });
    await nvim.keys("<CR>:RemoraChecks<CR>");
    await nvim.sees("Checks run only in a trusted project");
    await remora(box, ["trust"], { cwd: project.root });
    await nvim.keys(":RemoraChat give nothing<CR>");
    await nvim.sees("made its edit");
    await nvim.keys(":write<CR>");
    await nvim.sees(":RemoraChecks! shows why");
    expect((await host("agent.get_inbox", { agent_id: "dates.py::format_date" })).messages).toContainEqual(
      expect.objectContaining({ from_name: "checks" }),
    );
    await nvim.keys(":RemoraChecks!<CR>");
    await nvim.sees(/dates.py\|5 error\| return None/);
  });
});
