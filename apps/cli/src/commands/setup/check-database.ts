import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProject, loadConfig } from "@remora/config";
import { dataHome, existingNotesPath } from "@remora/config/internal";
import type { Finding } from "@remora/setup";
import { damageMark, isDamaged, openDatabase } from "@remora/swarm/internal";

export function checkDatabase(env: NodeJS.ProcessEnv): Finding[] {
  return [...tryWriting(env), ...checkProjectDatabases(env)];
}

/** The notes and the indexes of the repository that doctor runs in, and the copies that were set aside. */
function checkProjectDatabases(env: NodeJS.ProcessEnv): Finding[] {
  const project = findProject(process.cwd());
  const notesPath = existingNotesPath(env, project, loadConfig(env, project).config);
  const folder = notesPath && dirname(notesPath);
  if (!folder || !existsSync(folder)) return [];
  return readdirSync(folder).flatMap((name): Finding | [] => {
    const path = join(folder, name);
    if (/\.damaged-\d+$/.test(name)) {
      const fix = "`sqlite3 FILE .recover` may read what Remora could not. Then delete it";
      return { level: "note", text: `${path} was damaged, and has been set aside`, fix };
    }
    if (!name.endsWith(".db") || !isDamaged(path)) return [];
    const fix = `Run \`remora stop\`, create ${damageMark(path)}, and run \`remora index\`, which recovers what it can`;
    return { level: "problem", text: `${path} is damaged`, fix };
  });
}

/** Writes a database where the real ones are kept, and removes it. */
function tryWriting(env: NodeJS.ProcessEnv): Finding[] {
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
