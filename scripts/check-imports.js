// Fails when a package imports another that the architecture does not allow it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

/** @type {Record<string, string[]>} */
const PACKAGES = {
  protocol: [],
  config: ["protocol"],
  rpc: ["protocol"],
  registry: ["protocol"],
  bridges: ["protocol", "rpc"],
  tmux: ["protocol"],
  guard: [],
  swarm: ["protocol"],
  claude: ["protocol", "guard"],
  tasks: ["protocol", "guard", "claude"],
  client: ["protocol", "config", "rpc"],
  models: ["protocol", "config", "guard", "swarm", "claude"],
  setup: ["protocol", "config", "rpc", "bridges", "tmux"],
};

/** @type {Record<string, string[]>} */
const ALLOWED = {
  ...Object.fromEntries(Object.entries(PACKAGES).map(([name, allowed]) => [`packages/${name}`, allowed])),
  "packages/test-kit": [],
  "apps/daemon": ["protocol", "config", "rpc", "registry", "bridges", "tmux"],
  "apps/nvim-host": ["protocol", "config", "rpc", "swarm", "models"],
  "apps/cli": Object.keys(PACKAGES),
};

const root = resolve(process.argv[2] ?? ".");
const problems = ["packages", "apps"].flatMap((group) =>
  existsSync(join(root, group)) ? readdirSync(join(root, group)).flatMap((name) => check(`${group}/${name}`)) : [],
);
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;

/** @param {string} folder */
function check(folder) {
  const allowed = ALLOWED[folder];
  if (!allowed) return [`${folder} is not in the import table of scripts/check-imports.js`];
  const source = join(root, folder, "src");
  const files = existsSync(source) ? readdirSync(source, { recursive: true, encoding: "utf8" }) : [];
  return files
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts"))
    .flatMap((name) => {
      const file = join(source, name);
      const imports = readFileSync(file, "utf8").matchAll(/\b(?:from|import)\s*\(?\s*"(@remora\/[^"]+|\.\.\/[^"]+)"/g);
      return [...imports]
        .map(([, specifier = ""]) => specifier)
        .filter((specifier) =>
          specifier.startsWith(".")
            ? relative(join(root, folder), resolve(dirname(file), specifier)).startsWith("..")
            : !allowed.includes(specifier.split("/")[1] ?? ""),
        )
        .map(
          (specifier) =>
            `${relative(root, file)} imports ${specifier}; it may import: ${allowed.join(", ") || "nothing"}`,
        );
    });
}
