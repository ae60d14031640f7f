// What the plugin costs the editor: at start, on a cursor move, and while a reply streams.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "@remora/test-kit/model-server";
import { installedNeovims, TestNeovim } from "@remora/test-kit/neovim";
import { Sandbox } from "@remora/test-kit/sandbox";
import { stopServersWith } from "@remora/test-kit/servers";
import { until } from "@remora/test-kit/until";
import { type Figure, percentile } from "../measure.ts";

const STARTS = 15;
const DELTAS = 10_000;

/** 10,000 lines, in 400 classes of four methods. */
const BIG_FILE = Array.from({ length: 400 }, (_, index) => {
  const method = (name: string): string =>
    `    def ${name}(self, value):\n        total = value + ${index}\n        if total > 10:\n` +
    "            return total\n        return 0\n\n";
  return `class Thing${index}:\n${["one", "two", "three", "four"].map(method).join("")}`;
}).join("");

/** Times the CursorMoved autocmds at lines all over the file, and counts the requests that they cause. */
const MOVE_CURSOR = `
  local rpc = select(2, next(require("remora.bridge").projects)).rpc
  local first_id, times = rpc.last_id, {}
  for move = 1, 5000 do
    vim.api.nvim_win_set_cursor(0, { move * 7919 % 10000 + 1, 0 })
    local start = vim.uv.hrtime()
    vim.api.nvim_exec_autocmds("CursorMoved", { modeline = false })
    times[move] = (vim.uv.hrtime() - start) / 1e6
  end
  vim.wait(300)
  return { times = times, requests = rpc.last_id - first_id }`;

/** The gaps between the ticks of a 1 ms timer on the main loop, in which a key would have had to wait. */
const WATCH_STALLS = `
  gaps = {}
  local last = vim.uv.hrtime()
  ticker = vim.uv.new_timer()
  ticker:start(1, 1, vim.schedule_wrap(function()
    local now = vim.uv.hrtime()
    table.insert(gaps, (now - last) / 1e6)
    last = now
  end))`;

export default async function* neovim(): AsyncIterable<Figure> {
  for (const { version, program } of installedNeovims()) {
    const box = new Sandbox();
    stopServersWith(box);
    try {
      for await (const figure of measure(box, program)) yield { ...figure, work: `${version}: ${figure.work}` };
    } finally {
      await box.dispose();
    }
  }
}

async function* measure(box: Sandbox, program: string): AsyncIterable<Figure> {
  const starts: number[] = [];
  for (let run = 0; run < STARTS; run++) starts.push(await timeStart(box, program, run));
  yield { work: "added to Neovim's start (median)", value: percentile(starts, 50), unit: "ms", atMost: 1 };

  const words = Array.from({ length: DELTAS }, (_, index) => `word${index}${index % 40 === 39 ? "\n" : " "}`);
  const model = await startModelServer(box, [{ text: [...words, "Finished"] }]);
  box.configure({ model: { base_url: `${model.url}/v1`, default_model: "scripted" } });
  const project = box.project({ "big.py": BIG_FILE });
  // Neovim's own matchparen would be timed too.
  const init = "vim.g.loaded_matchparen = 1 require('remora').setup()";
  const nvim = await TestNeovim.start(box, { program, cwd: project.root, args: ["big.py"], init, height: 50 });
  await until(() => nvim.lua("return vim.b.remora_agent"));

  const { times, requests } = await nvim.lua<{ times: number[]; requests: number }>(MOVE_CURSOR);
  const detail = `median ${percentile(times, 50).toFixed(3)} ms`;
  yield { work: "cursor move in 10,000 lines (p99)", value: percentile(times, 99), unit: "ms", atMost: 0.2, detail };
  yield { work: "requests caused by 5,000 moves, panel closed", value: requests, unit: "", atMost: 0 };

  await nvim.keys("5000G:RemoraToggle<CR>");
  await nvim.sees("CHAT");
  const streaming = await longestStall(nvim, async () => {
    await nvim.keys(":RemoraChat talk<CR>");
    await nvim.sees("Finished");
    await nvim.sees(/Finished\n(?!.*│…)/);
  });
  yield { work: "longest stall while 10,000 deltas stream", value: streaming, unit: "ms", atMost: 16 };

  const syncing = await longestStall(nvim, async () => {
    await nvim.keys("Go<C-u>def fresh(): pass<Esc>");
    await nvim.sees("│fresh");
  });
  yield { work: "longest stall as 10,000 edited lines sync", value: syncing, unit: "ms" };
}

/** What `--startuptime` gives for the plugin's file, plus `setup()`. */
async function timeStart(box: Sandbox, program: string, run: number): Promise<number> {
  const log = join(box.dir, `startup-${run}.log`);
  const init = "local start = vim.uv.hrtime() require('remora').setup() setup_ms = (vim.uv.hrtime() - start) / 1e6";
  const nvim = await TestNeovim.start(box, { program, args: ["--startuptime", log], init });
  const line = await until(() => readFileSync(log, "utf8").match(/([\d.]+) +[\d.]+: sourcing .*plugin\/remora\.lua/));
  const setup = await nvim.lua<number>("return setup_ms");
  await nvim.kill();
  return Number(line[1]) + setup;
}

async function longestStall(nvim: TestNeovim, work: () => Promise<void>): Promise<number> {
  await nvim.lua(WATCH_STALLS);
  await work();
  return Math.max(...(await nvim.lua<number[]>("vim.wait(200) ticker:close() return gaps")));
}
