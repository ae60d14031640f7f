import { join } from "node:path";
import { callOnce, stopHosts } from "@remora/test-kit/servers";
import { expect, it } from "vitest";
import { DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

onEachNeovim(({ edit }) => {
  it("chats with a function, watches it change, saves, triggers, and finds it all after a restart", async () => {
    const reply = gate();
    const { nvim, open, box, project, model, host } = await edit({
      model: [{ ...rewrite(WITH_ZONE), text: ["Adding a ", reply.opened, "zone."] }, { text: "It takes a zone now." }],
      width: 160,
    });
    await nvim.keys(":RemoraToggle<CR>");
    await nvim.sees(/format_date\n.*│dates.py:4-5\n.*│function · DORMANT/);

    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees(/│Adding a\b/);
    await nvim.sees("function · RUNNING");
    const bar = () => callOnce(join(box.home, ".config/agents/agent-status.sock"), "status");
    await expect.poll(async () => (await bar())?.sessions[0]?.agents[0]?.state).toBe("working");
    reply.open();
    await nvim.holds(DATES_WITH_ZONE);
    await nvim.sees("It takes a zone now.");
    expect(model.requests[0].prompt).toContain("add timezone support");
    expect(project.read("dates.py")).toBe(DATES);

    await nvim.keys("u");
    await nvim.holds(DATES);

    await nvim.keys(":9s/%M/%M:%S/<CR>:w<CR>");
    await nvim.selects("format_time");
    await nvim.sees("INBOX (1)");
    const inbox = async (name: string) => (await host("agent.get_inbox", { agent_id: `dates.py::${name}` })).messages;
    expect(await inbox("format_time")).toMatchObject([{ content: { type: "file_changed" } }]);
    expect(await inbox("format_date")).toEqual([]);

    model.play([{ text: "Seconds are fine." }]);
    await nvim.keys(":RemoraTrigger<CR>");
    await nvim.sees("Seconds are fine.");
    expect(model.requests.at(-1).prompt).toContain("%H:%M:%S");
    await nvim.sees("function · DORMANT");
    await host("agent.send", { agent_id: "dates.py::format_date", message: "Mind the leap years" });

    await nvim.kill();
    await stopHosts(box);
    const again = await open({ width: 100 });
    await again.keys(":RemoraToggle<CR>");
    await again.sees("● user: Mind the leap years");
    await again.sees(/▌you\n.*│add timezone support\n[\s\S]*It takes a zone now/);
  });

  it("works with no model server, says what to set, and keeps the message", async () => {
    const { nvim } = await edit({ model: null });
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await expect.poll(nvim.chat).toMatch(/! .*model\.base_url/s);
    expect(await nvim.isBlocked()).toBe(false);
    expect(await nvim.messages()).toContain("model.base_url");
    await nvim.keys("8G");
    await nvim.selects("format_time");
    await nvim.keys(":RemoraChat<CR>");
    await nvim.holds("add timezone support\n");
  });
});
