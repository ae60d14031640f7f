import { expect, it } from "vitest";
import { DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

onEachNeovim(({ edit, stage }) => {
  it("takes several lines in its input, typed before the host has even started, and keeps a draft", async () => {
    const { launch, model } = await stage({ setup: "{ auto_connect = false }" });
    const nvim = await launch();
    await nvim.keys("\\rcdd first line<Esc>q\\rc<CR>second line");
    await nvim.sees("Chat with format_date");
    await nvim.keys("<C-s>");
    await nvim.sees("Done.");
    expect(model.requests[0].prompt).toContain("dd first line\nsecond line");
    expect(await nvim.text("dates.py")).toBe(DATES);
    expect(await nvim.lua("return vim.fn.mode()")).toBe("n");
    await expect.poll(nvim.chat).toBe("▌you\ndd first line\nsecond line\n\n▌format_date\nDone.\n");
  });

  it("sends unsaved text, and a visual range to the agent around it", async () => {
    const { nvim, model } = await edit();
    await nvim.keys("5GA  # not saved<Esc>V\\rcexplain<Esc><CR>");
    await nvim.sees("Done.");
    expect(model.requests[0].prompt).toContain("# not saved");
    await nvim.keys("<C-w>h4GV8G:RemoraChat compare them<CR>3G");
    await nvim.sees(/compare them\n.*\n.*▌dates.py\n.*Done/);
  });

  it("sends the lines that were selected, after an edit has moved them under the open input", async () => {
    const reply = gate();
    const { nvim, model } = await edit({ model: [{ text: [reply.opened], ...rewrite(WITH_ZONE) }] });
    await nvim.keys(":RemoraChat add zones<CR>9GV\\rcexplain");
    await nvim.sees("Chat with format_time, lines 9-9");
    reply.open();
    await nvim.holds(DATES_WITH_ZONE, "dates.py");
    await nvim.keys("<C-s>");
    await expect
      .poll(() => model.requests.at(-1).prompt)
      .toContain('selected these lines:\n```\n    return moment.strftime("%H:%M")\n```');
  });

  it("runs two agents at once, each with a spinner, while the user types, and cancels one", async () => {
    const reply = gate();
    const { nvim } = await edit({ model: () => ({ text: ["Working", reply.opened, " done"] }) });
    await nvim.keys(":RemoraChat one<CR>8G:RemoraChat two<CR>");
    await nvim.sees(/def format_date\(moment\): [⠀-⣿][\s\S]*def format_time\(moment\): [⠀-⣿]/);
    await nvim.keys(":RemoraCancel<CR>");
    await nvim.sees("• Cancelled.");
    await nvim.sees(/def format_date\(moment\): [⠀-⣿][\s\S]*def format_time\(moment\): +│/);
    await nvim.keys("ggA  # typed");
    reply.open();
    await nvim.sees(/def format_date\(moment\): +│/);
    await nvim.keys(" on<Esc>");
    await nvim.sees("Remora: format_date: Working done");
    await nvim.holds(DATES.replace("time", "time  # typed on"));
  });

  it("shows tool activity and a question, and takes the answer", async () => {
    const { nvim, model } = await edit({
      model: [
        { calls: [{ name: "find_agents", input: { query: "zone" } }] },
        { calls: [{ name: "ask_user", input: { question: "Which zone is the default?" } }] },
        { text: "UTC it is." },
      ],
    });
    await nvim.keys(":RemoraChat add zones<CR>");
    await nvim.sees("│? Which zone is the default?");
    await nvim.sees("• find_agents zone");
    await nvim.sees("def format_date(moment): has a question");
    await nvim.keys("<C-w>lcUTC<C-s>");
    await nvim.sees("UTC it is.");
    expect(model.requests.at(-1).prompt).toContain("Which zone is the default?");
    await expect.poll(() => nvim.screen()).not.toContain("has a question");
  });

  it("names the agent that asks, when it is one that the chat woke", async () => {
    const { nvim } = await edit({
      model: [
        { calls: [{ name: "send_message", input: { to: "reminder", message: "pass a zone" } }] },
        { text: "Asked." },
        { calls: [{ name: "ask_user", input: { question: "Which zone?" } }] },
      ],
    });
    await nvim.keys(":RemoraChat add zones<CR>");
    await expect.poll(nvim.messages).toContain("Remora: agenda.py::reminder waits for your answer. Which zone?");
  });

  it("takes keys while 10,000 deltas stream, and loses none of either", async () => {
    const rest = gate();
    const words = Array.from({ length: 10_000 }, (_, index) => `w${index} `);
    const { nvim } = await edit({ model: [{ text: [...words, "\ud83d", "\ude00", rest.opened, "\nThe end"] }] });
    await nvim.keys(":RemoraChat talk<CR>A  # typed meanwhile");
    await nvim.sees("w9999");
    await nvim.sees("# typed meanwhile");
    rest.open();
    await nvim.sees("The end");
    expect((await nvim.chat()).match(/w\d+/g)).toEqual(words.map((word) => word.trim()));
  });

  it("shows a turn that another client started, and tells autocmds about its own", async () => {
    const reply = gate();
    const { nvim, host } = await edit({
      model: [{ text: ["From the shell", reply.opened] }],
      init: `seen = {} vim.api.nvim_create_autocmd("User", { pattern = "Remora*", callback = function(event)
        seen[event.match] = event.data end })`,
    });
    await nvim.keys(":RemoraToggle<CR>");
    const turn = host("agent.chat", { agent_id: "dates.py::format_date", message: "hello" });
    await nvim.sees("From the shell");
    reply.open();
    await turn;
    await expect.poll(nvim.panel).toMatch(/CHAT\n▌you\nhello\n▌format_date\nFrom the shell\n$/);
    await nvim.keys(":RemoraChat again<CR>");
    await expect
      .poll(() => nvim.lua("return seen"))
      .toMatchObject({
        RemoraConnected: { root: expect.any(String) },
        RemoraAttached: { buf: 1 },
        RemoraSelected: { agent: { name: "format_date" } },
        RemoraTurnStarted: { agent_id: expect.any(String) },
        RemoraTurnFinished: { result: { output: "Done." } },
      });
  });
});
