// Whether the plugin loads, as the user's own Neovim and config say.
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import * as z from "zod";
import { inScratchFolder } from "../scratch.ts";
import { type Finding, findProgram, type Machine } from "../target.ts";

const START_SECONDS = 20;

/** It quits with no autocmds, so that no plugin saves a session. */
const PROBE = `local folder = vim.fn.getcwd()
local function look()
  local lazy = package.loaded["lazy.core.config"]
  local spec = lazy and lazy.plugins and lazy.plugins.remora
  local report = { error = vim.v.errmsg, problems = {}, state = "absent" }
  if vim.g.loaded_remora then
    report.state = "loaded"
  elseif spec then
    report.state = (spec.event or spec.cmd or spec.keys or spec.ft) and "later" or "never"
    require("lazy").load({ plugins = { "remora" } })
  end
  local script = vim.fn.exists(":RemoraChat") == 2 and vim.api.nvim_get_runtime_file("plugin/remora.lua", false)[1]
  if script then
    report.folder = vim.fn.fnamemodify(script, ":h:h")
    report.problems = vim.list_slice(require("remora.editor.config").problems)
    table.insert(report.problems, (require("remora.host.launch").installation_problem()))
  end
  return report
end
vim.api.nvim_create_autocmd("VimEnter", {
  callback = function()
    vim.defer_fn(function()
      local ok, report = pcall(look)
      report = ok and report or { error = tostring(report), problems = {}, state = "absent" }
      vim.fn.writefile({ vim.json.encode(report) }, folder .. "/report.json")
      vim.cmd("noautocmd qall!")
    end, 100)
  end,
})
`;

const reportSchema = z.object({
  /** `later` and `never` are specs of lazy.nvim with and without something that loads them. */
  state: z.enum(["loaded", "later", "never", "absent"]),
  folder: z.string().optional(),
  error: z.string(),
  problems: z.array(z.string()),
});
type Report = z.infer<typeof reportSchema>;

export async function checkNeovim(machine: Machine): Promise<Finding[]> {
  const program = findProgram(machine, "nvim");
  if (!program) return problem("nvim is not on PATH", "install Neovim 0.10 or later");
  const env = { ...machine.env, NVIM: undefined, NVIM_LOG_FILE: devNull };
  const { stdout } = await execa(program, ["--version"], { env, extendEnv: false, timeout: 10_000 });
  const old = /^NVIM v(0\.\d\.\S*)/.exec(stdout)?.[1];
  if (old) return problem(`Neovim ${old} is too old`, "install Neovim 0.10 or later");
  const report = await askNeovim(program, env);
  if (report) return judge(machine, report);
  return problem(
    `your config quit, or did not finish starting within ${START_SECONDS} seconds, so the plugin was not checked`,
    "run :checkhealth remora in Neovim",
  );
}

function judge({ installation }: Machine, { state, folder, error, problems }: Report): Finding[] {
  if (!folder) {
    const cause = error && `. Its last error: ${error.split("\n")[0]}`;
    return problem(`your Neovim starts without the plugin${cause}`, "remora setup nvim");
  }
  if (state === "never") return problem("lazy.nvim has its spec, but never loads it", "add lazy = false to the spec");
  const findings: Finding[] = problems.map((text) => ({ level: "problem", text }));
  findings.push({ level: "ok", text: `your Neovim loads the plugin from ${folder}` });
  if (state === "later") {
    const fix = "add lazy = false to the spec";
    findings.push({ level: "note", text: "lazy.nvim loads it late, and there are no badges until then", fix });
  }
  if (realpathSync(folder) !== realpathSync(installation.neovimPluginFolder))
    findings.push({ level: "note", text: "that is another copy of Remora than this one; update the two together" });
  return findings;
}

function askNeovim(program: string, env: Machine["env"]): Promise<Report | undefined> {
  return inScratchFolder(async (cwd) => {
    writeFileSync(join(cwd, "probe.lua"), PROBE);
    // With no pipes, nothing that the config starts can keep this waiting.
    await execa(program, ["--headless", "-n", "-i", "NONE", "--cmd", "luafile probe.lua"], {
      cwd,
      env,
      extendEnv: false,
      stdio: "ignore",
      reject: false,
      timeout: START_SECONDS * 1000,
      killSignal: "SIGKILL",
    });
    const path = join(cwd, "report.json");
    return existsSync(path) ? reportSchema.parse(JSON.parse(readFileSync(path, "utf8"))) : undefined;
  });
}

function problem(text: string, fix: string): Finding[] {
  return [{ level: "problem", text, fix }];
}
