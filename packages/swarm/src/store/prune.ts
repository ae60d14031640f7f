// Removes what the index has gathered and no longer needs. Nothing that a person or a model wrote is among it.
import type { Database } from "./database.ts";

const DAY_SECONDS = 24 * 60 * 60;
const ORPHAN_DAYS = 30;
/** A generated file can leave thousands at each save. */
const MAX_ORPHANS = 20_000;
/** A function that moves to and fro with the branch gains an alias each time. */
const MAX_ALIASES = 8;

/** The ids that something written refers to. `@noted` is a JSON list of those that notes have. */
const REMEMBERED = `SELECT value AS id FROM json_each(@noted)
  UNION SELECT agentId FROM chats UNION SELECT agentId FROM activity UNION SELECT agentId FROM proposals
  UNION SELECT agentId FROM acquaintances UNION SELECT otherId FROM acquaintances
  UNION SELECT value ->> 'id' FROM changes, json_each(credits)
  UNION SELECT agentId FROM events WHERE body ->> '$.content.type' = 'message'
  UNION SELECT body ->> 'from_agent' FROM events WHERE body ->> '$.content.type' = 'message'`;
const IN_USE = `${REMEMBERED} UNION SELECT userId FROM suspects UNION SELECT targetId FROM suspects
  UNION SELECT agentId FROM unsettled`;

/** A list of ids, with the agents that they are aliases of, and all their parents, by which an orphan finds its way back. */
const withOwners = (ids: string): string => `WITH RECURSIVE kept(id) AS (${ids}
  UNION SELECT agentId FROM aliases JOIN kept ON alias = kept.id
  UNION SELECT parentId FROM agents JOIN kept USING (id)) SELECT id FROM kept WHERE id IS NOT NULL`;

/** Run it only while nothing is being indexed and no turn runs. `noted` are the agent ids of all notes. */
export function pruneIndex(db: Database, noted: string[], now: number): void {
  const params = { noted: JSON.stringify(noted) };
  db.transaction(() => {
    const gone = db.column<string>(
      `DELETE FROM agents WHERE id IN (
         SELECT id FROM (SELECT id, orphaned, row_number() OVER (ORDER BY orphaned DESC) AS rank
           FROM agents INDEXED BY movers_by_name WHERE orphaned IS NOT NULL)
         WHERE orphaned < @before OR rank > ${MAX_ORPHANS}
       ) AND id NOT IN (${withOwners(IN_USE)}) RETURNING id`,
      { ...params, before: now - ORPHAN_DAYS * DAY_SECONDS },
    );
    const ofGone = "agentId IN (SELECT value FROM json_each(?))";
    for (const rows of ["inbox WHERE", "aliases WHERE", "events WHERE kind = 'rename' AND"])
      db.run(`DELETE FROM ${rows} ${ofGone}`, JSON.stringify(gone));
    db.run(
      `DELETE FROM aliases WHERE agentId IN (SELECT agentId FROM aliases GROUP BY agentId HAVING count(*) > ${MAX_ALIASES})
       AND alias NOT IN (SELECT id FROM (${IN_USE}) WHERE id IS NOT NULL)`,
      params,
    );
    db.run(`DELETE FROM files WHERE hash IS NULL AND skipped IS NULL AND linked
      AND NOT EXISTS (SELECT 1 FROM agents WHERE fileId = files.id)`);
    db.run("DELETE FROM barrel_lookups WHERE NOT EXISTS (SELECT 1 FROM lookups WHERE key = barrel)");
    pruneEvents(db, now - DAY_SECONDS);
  });
}

/** Leaves of a checkout's index only what was written, and the agents that say where. Opened again, it reads every file. */
export function keepOnlyWriting(db: Database): void {
  const derived = "outlines uses edges lookups barrel_lookups suspects superseded unsettled resolver_configs meta";
  db.transaction(() => {
    for (const table of derived.split(" ")) db.run(`DELETE FROM ${table}`);
    db.run(`DELETE FROM agents WHERE id NOT IN (${withOwners(REMEMBERED)})`, { noted: "[]" });
    db.run("DELETE FROM aliases WHERE agentId NOT IN (SELECT id FROM agents)");
    db.run("DELETE FROM files WHERE id NOT IN (SELECT fileId FROM agents)");
    db.run("UPDATE files SET stamp = '', parser = -1");
    db.run("DELETE FROM inbox WHERE topic IS NOT NULL");
    pruneEvents(db, Number.MAX_SAFE_INTEGER);
  });
  db.run("VACUUM");
}

function pruneEvents(db: Database, turnsBefore: number): void {
  db.run(`DELETE FROM events WHERE kind = 'message' AND seq NOT IN (SELECT seq FROM inbox)
    AND body ->> '$.content.type' != 'message'`);
  db.run("DELETE FROM events WHERE kind IN ('poll', 'turn') AND time < ?", turnsBefore);
  db.run(`DELETE FROM events WHERE kind = 'rename'
    AND seq NOT IN (SELECT min(seq) FROM events WHERE kind = 'rename' GROUP BY agentId, body)`);
}
