// What the plugin costs the editor: at start, on a cursor move, and while a reply streams.
import { startModelServer } from "@remora/test-kit/model-server";
import { installedNeovims, TestNeovim } from "@remora/test-kit/neovim";
import { Sandbox } from "@remora/test-kit/sandbox";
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

interface Times {
  wall: number;
  cpu: number;
}

/** `lap()` gives the milliseconds since its last call. */
const CLOCK = `
  local wall, cpu = vim.uv.hrtime(), os.clock()
  local function lap()
    local times = { wall = (vim.uv.hrtime() - wall) / 1e6, cpu = (os.clock() - cpu) * 1e3 }
    wall, cpu = vim.uv.hrtime(), os.clock()
    return times
  end`;

/** The plugin's own file and `setup()`, with no bytecode cache. */
const TIME_START = `
  local script = vim.api.nvim_get_runtime_file("plugin/remora.lua", false)[1]
  lap()
  dofile(script)
  require("remora").setup()
  start_times = lap()`;

/** Times the CursorMoved autocmds at lines all over the file, and counts the requests that they cause. */
const MOVE_CURSOR = `
  local rpc = select(2, next(require("remora.host.bridge").projects)).rpc
  local first_id, times = rpc.last_id, {}
  for move = 1, 5000 do
    vim.api.nvim_win_set_cursor(0, { move * 7919 % 10000 + 1, 0 })
    lap()
    vim.api.nvim_exec_autocmds("CursorMoved", { modeline = false })
    times[move] = lap()
  end
  vim.wait(300)
  return { times = times, requests = rpc.last_id - first_id }`;

/** The gaps between the ticks of a 1 ms timer on the main loop, in which a key would have had to wait. */
const WATCH_STALLS = `
  gaps = {}
  ticker = vim.uv.new_timer()
  ticker:start(1, 1, vim.schedule_wrap(function()
    table.insert(gaps, lap())
  end))`;

export default async function* neovim(): AsyncIterable<Figure> {
  for (const { version, program } of installedNeovims()) {
    const box = new Sandbox();
    try {
      for await (const figure of measure(box, program)) yield { ...figure, work: `${version}: ${figure.work}` };
    } finally {
      await box.dispose();
    }
  }
}

async function* measure(box: Sandbox, program: string): AsyncIterable<Figure> {
  const starts: Times[] = [];
  for (let run = 0; run < STARTS; run++) starts.push(await timeStart(box, program));
  yield { work: "added to Neovim's start (median)", ...summarise(starts, 50), atMost: 1 };

  const words = Array.from({ length: DELTAS }, (_, index) => `word${index}${index % 40 === 39 ? "\n" : " "}`);
  const model = await startModelServer(box, [{ text: [...words, "Finished"] }]);
  box.configure({ model: { base_url: `${model.url}/v1`, default_model: "scripted" } });
  const project = box.project({ "big.py": BIG_FILE });
  // Neovim's own matchparen would be timed too.
  const init = "vim.g.loaded_matchparen = 1 require('remora').setup()";
  const nvim = await TestNeovim.start(box, { program, cwd: project.root, args: ["big.py"], init, height: 50 });
  await until(() => nvim.lua("return vim.b.remora_agent"));

  const { times, requests } = await nvim.lua<{ times: Times[]; requests: number }>(`${CLOCK} ${MOVE_CURSOR}`);
  yield { work: "cursor move in 10,000 lines (p99)", ...summarise(times, 99), atMost: 0.2 };
  yield { work: "requests caused by 5,000 moves, panel closed", value: requests, unit: "", atMost: 0 };

  await nvim.keys("5000G:RemoraToggle<CR>");
  await nvim.sees("CHAT");
  const streaming = await stallsDuring(nvim, async () => {
    await nvim.keys(":RemoraChat talk<CR>");
    await nvim.sees("Finished");
    await nvim.sees(/Finished\n(?!.*│…)/);
  });
  yield { work: "longest stall while 10,000 deltas stream", ...summarise(streaming, 100), atMost: 16 };

  await nvim.keys(":RemoraToggle<CR>");
  const syncing = await stallsDuring(nvim, async () => {
    await nvim.keys("Go<C-u>def fresh(): pass<Esc>");
    await nvim.sees("│fresh");
  });
  yield { work: "longest stall as 10,000 edited lines sync", ...summarise(syncing, 100) };
}

async function timeStart(box: Sandbox, program: string): Promise<Times> {
  const nvim = await TestNeovim.start(box, { program, init: `${CLOCK} ${TIME_START}` });
  const times = await nvim.lua<Times>("return start_times");
  await nvim.kill();
  return times;
}

async function stallsDuring(nvim: TestNeovim, work: () => Promise<void>): Promise<Times[]> {
  await nvim.lua(`${CLOCK} ${WATCH_STALLS}`);
  await work();
  return nvim.lua<Times[]>("vim.wait(200) ticker:close() return gaps");
}

/** The time on the clock. Beside it stands the CPU time, which other work on the machine does not raise. */
function summarise(samples: Times[], percent: number): Pick<Figure, "value" | "unit" | "detail"> {
  const of = (clock: keyof Times): number =>
    percentile(
      samples.map((times) => times[clock]),
      percent,
    );
  return { value: of("wall"), unit: "ms", detail: `CPU ${of("cpu").toPrecision(3)} ms` };
}
