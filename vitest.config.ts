import { defineConfig } from "vitest/config";

const conditions = ["remora-source", "node"];
const exclude = ["**/node_modules/**", "**/dist/**", "**/.tools/**"];
const usual = { exclude: [...exclude, "**/*.{agents,install}.test.ts"] };
const withTmux = ["packages/tmux/**/*.test.ts", "apps/**/{answer,bar,jump,setup,send}.test.ts"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 20 } },
    projects: [
      { extends: true, test: { name: "main", include: ["**/*.test.ts"], ...usual } },
      { extends: true, test: { name: "tmux-3.2", include: withTmux, env: { TMUX_FOLDER: "tmux-3.2" }, ...usual } },
      { extends: true, test: { name: "agents", include: ["**/*.agents.test.ts"], exclude } },
      { extends: true, test: { name: "install", include: ["**/*.install.test.ts"], exclude } },
    ],
  },
});
