import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataHome } from "@remora/config/internal";
import type { Finding } from "@remora/setup";
import { openDatabase } from "@remora/swarm/internal";

/** Writes a database where the real ones are kept, and removes it. */
export function checkDatabase(env: NodeJS.ProcessEnv): Finding[] {
  const home = dataHome(env);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(home, "doctor-"));
  try {
    const db = openDatabase(join(folder, "trial.db"), { migrations: ["CREATE TABLE trial (a)"], notice() {} });
    const version = db.value<string>("SELECT sqlite_version()");
    db.close();
    return [{ level: "ok", text: `SQLite ${version} writes in ${home}` }];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
