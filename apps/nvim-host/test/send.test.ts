import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { callOnce } from "@remora/test-kit/servers";
import { AGENT_STATUS } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { onEachNeovim, RECORDER } from "./rig.ts";

onEachNeovim(({ edit }) => {
  it("pastes the agent with its callers, notes and diagnostics into the chosen pane, with no Enter", async () => {
    const { nvim, box, host, project } = await edit();
    await nvim.keys(":RemoraSend<CR>");
    await nvim.sees("No terminal agent is running");

    const tmux = new TestTmux(box, { cwd: project.root });
    const received = join(box.dir, "received");
    writeFiles(box.dir, { recorder: RECORDER });
    tmux.enter("%0", `node ${AGENT_STATUS} wrap --agent claude -- sh ${box.dir}/recorder ${received}`);
    const socket = join(box.home, ".config/agents/agent-status.sock");
    await until(async () => existsSync(received) && (await callOnce(socket, "status")).sessions.length > 0);
    await host("note.add", { agent_id: "dates.py::format_date", text: "Keep it short\u001b[201~\r" });
    await nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace("lint"), 0, {
      { lnum = 4, col = 0, message = "moment may be None" }, { lnum = 8, col = 0, message = "elsewhere" } })`);

    tmux.run("copy-mode", "-t", "%0");
    await nvim.keys(":RemoraSend fix this<CR>");
    await nvim.sees("1: claude in dev %0");
    await nvim.keys("1<CR>");
    const pasted = () => readFileSync(received, "utf8").replaceAll("\r", "\n");
    await expect.poll(pasted).toBe(`\u001b[200~fix this

\u001b[201~\u001b[200~The function format_date (dates.py:4-5):
\`\`\`python
def format_date(moment):
    return moment.strftime("%d %b")
\`\`\`

Callers:
- Agenda.title (agenda.py:6)
- reminder (agenda.py:13)

Notes:
- Keep it short\\x1b[201~

Diagnostics:
- line 5: moment may be None\u001b[201~`);

    await nvim.sees("Pasted into claude");
    await nvim.keys("9GV:RemoraSend<CR>");
    await nvim.sees("1: claude in dev %0");
    await nvim.keys("1<CR>");
    await expect.poll(pasted).toContain("Part of the function format_time (dates.py:9-9):\n```python\n    return");
    expect(tmux.run("list-buffers")).toBe("");

    await nvim.keys(":RemoraSend<CR>");
    await nvim.sees("1: claude in dev %0");
    const [{ agent_id }] = (await callOnce(socket, "status")).sessions[0].agents;
    await callOnce(socket, "update", { agent_id, state: "waiting", reason: "question" });
    await nvim.keys("1<CR>");
    await nvim.sees("Nothing was pasted into claude. It is asking a question.");
  });
});
