// Moves a large log into its database. That waits for the disk, for half a second after a first index.
import { workerData } from "node:worker_threads";
import { connect } from "./connect.ts";

const sqlite = connect(workerData, { fileMustExist: true, timeout: 0 });
try {
  // The first holds up no writer. The second does, and has only to shorten the file.
  sqlite.exec("PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)");
} finally {
  sqlite.close();
}
