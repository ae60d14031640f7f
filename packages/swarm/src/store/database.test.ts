import { statSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { openForReading, openMigrated } from "./open.ts";

it("has another thread move the log of long bulk work into the file, and goes on writing", async () => {
  const path = join(sandbox().dir, "bulk.db");
  const db = openMigrated(path, ["CREATE TABLE rows (bytes BLOB)"]);
  const insert = () => db.run("INSERT INTO rows VALUES (zeroblob(100))");
  const sizeOf = (suffix) => statSync(path + suffix).size;
  let count = 0;
  // Work counts as long once it has been committed by itself, which another connection can see.
  const reader = openForReading(path);
  for (; !reader.value("SELECT 1 FROM rows"); count++) db.bulk(insert);
  reader.close();
  db.commitBulk();
  await expect.poll(() => sizeOf("-wal"), { timeout: 20_000 }).toBe(0);
  insert();
  await db.settled();
  expect(db.value("SELECT count(*) FROM rows")).toBe(count + 1);
  db.close();
});
