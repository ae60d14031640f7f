// Who may import whom, for dependency-cruiser. Imports of types count like any other, and tests are free.

/**
 * The packages that each may import. docs/architecture.md shows the same table.
 * @type {Record<string, string[]>}
 */
const PACKAGES = {
  protocol: [],
  config: ["protocol"],
  rpc: ["protocol"],
  registry: ["protocol"],
  bridges: ["protocol", "rpc"],
  tmux: ["protocol"],
  guard: ["protocol"],
  swarm: ["protocol", "guard"],
  claude: ["protocol", "guard"],
  tasks: ["protocol", "guard", "claude"],
  models: ["protocol", "config", "guard", "swarm", "claude"],
  client: ["protocol", "config", "rpc"],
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

/** The folders of packages/swarm/src, lowest first. Each may import only those before it. */
const SWARM_LAYERS = [
  "analysis",
  "files",
  "store",
  "mail",
  "feedback",
  "indexing",
  "buffers",
  "proposals",
  "review",
  "checks",
  "backends",
  "runner",
  "api",
];

/** Files at the top of packages/swarm/src that lie below every layer. */
const SWARM_BASE = ["assets", "breathe", "gate", "notify"];

const SWARM = "^packages/swarm/src/";
const WORKSPACE = "^(packages|apps)/";

/** @param {string[]} names */
const anyOf = (names) => `(${names.join("|")})`;

const BASE = `${SWARM}${anyOf(SWARM_BASE)}\\.ts$`;

/** @type {import("dependency-cruiser").IForbiddenRuleType[]} */
const rules = [
  ...Object.entries(ALLOWED).map(([folder, allowed]) => ({
    name: "package-table",
    comment: `${folder} may import: ${allowed.join(", ") || "no other package"}.`,
    from: { path: `^${folder}/` },
    to: { path: WORKSPACE, pathNot: `^${anyOf([folder, ...allowed.map((name) => `packages/${name}`)])}/` },
  })),
  {
    name: "unlisted-package",
    comment: "Add the package to the table in scripts/imports.config.js.",
    from: { path: WORKSPACE, pathNot: `^${anyOf(Object.keys(ALLOWED))}/` },
    to: {},
  },
  {
    name: "path-into-package",
    comment: "Import another package by its name.",
    from: { path: "^((?:packages|apps)/[^/]+)/" },
    to: { path: WORKSPACE, pathNot: "^$1/", dependencyTypes: ["local"] },
  },
  {
    name: "unresolved",
    comment: "No such file, or the package is not among the dependencies in package.json.",
    from: {},
    to: { couldNotResolve: true },
  },
  { name: "file-cycle", from: {}, to: { circular: true } },
  { name: "folder-cycle", scope: "folder", from: { path: WORKSPACE }, to: { circular: true } },
  ...SWARM_LAYERS.map((layer, index) => ({
    name: "swarm-layers",
    comment: `${layer}/ may import: ${SWARM_LAYERS.slice(0, index + 1).join("/, ")}/.`,
    from: { path: `${SWARM}${layer}/` },
    to: { path: SWARM, pathNot: [`${SWARM}${anyOf(SWARM_LAYERS.slice(0, index + 1))}/`, BASE] },
  })),
  { name: "swarm-layers", comment: "Every layer may import this file.", from: { path: BASE }, to: { path: SWARM } },
  {
    name: "unlisted-layer",
    comment: "Add the folder to SWARM_LAYERS in scripts/imports.config.js.",
    from: { path: `${SWARM}[^/]+/`, pathNot: `${SWARM}${anyOf(SWARM_LAYERS)}/` },
    to: {},
  },
];

/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    // Only the sources are read: what lies in a src/ folder.
    exclude: {
      path: ["/node_modules/", "^node_modules/", "/fixtures/", "\\.test\\.ts$", "^[^/]+/[^/]+/(?!src/)[^/]+(/|\\.js$)"],
    },
    parser: "tsc",
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["remora-source", "import", "node", "default"],
    },
  },
};
