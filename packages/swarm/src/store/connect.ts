import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import Sqlite from "better-sqlite3";

/** Opens a SQLite file. The first call loads the native binary, which an installation may lack. */
export function connect(path: string, options: Sqlite.Options): Sqlite.Database {
  try {
    return new Sqlite(path, options);
  } catch (error) {
    if (errorCode(error) === "ERR_DLOPEN_FAILED") {
      const advice = "Install Remora again under this Node, or in a checkout run `npm start`.";
      throw new RemoraError(
        "other_node",
        `Remora's SQLite was built for another Node than ${process.version}. ${advice}`,
      );
    }
    // The error has no code. It lists the paths that were tried.
    const folder = /^Could not locate the bindings file.*\n → (.*)\/build\//.exec(errorMessage(error))?.[1];
    if (!folder) throw error;
    throw new RemoraError(
      "sqlite_missing",
      `Remora's SQLite has no binary, as happens when install scripts are skipped. Run \`npm run install\` in ${folder}`,
    );
  }
}
