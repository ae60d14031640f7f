// A database's `user_version` counts the migrations that it has had. Add to these lists; never change an entry.

export const INDEX_MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  -- A file that is gone keeps its row, with a null hash, because its orphans point at it.
  CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, folder TEXT NOT NULL,
    hash TEXT, stamp TEXT NOT NULL, skipped TEXT, parser INTEGER NOT NULL, errorLine INTEGER,
    agents INTEGER NOT NULL, linked INTEGER NOT NULL, notified INTEGER NOT NULL
  );
  CREATE INDEX files_by_folder ON files (folder);
  CREATE INDEX files_unlinked ON files (id) WHERE linked = 0;
  CREATE TABLE outlines (fileId INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE uses (fileId INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE resolver_configs (path TEXT PRIMARY KEY, hash TEXT NOT NULL) WITHOUT ROWID;

  -- born is 0 for the agents of the first index.
  CREATE TABLE agents (
    id TEXT PRIMARY KEY, fileId INTEGER NOT NULL, position INTEGER NOT NULL, parentId TEXT,
    name TEXT NOT NULL, qualifiedName TEXT NOT NULL, type TEXT NOT NULL,
    startLine INTEGER NOT NULL, endLine INTEGER NOT NULL, nameLine INTEGER NOT NULL,
    startColumn INTEGER NOT NULL, endColumn INTEGER NOT NULL,
    ownHash INTEGER NOT NULL, bodyHash INTEGER NOT NULL, size INTEGER NOT NULL, sketch TEXT NOT NULL,
    signature TEXT NOT NULL, shape TEXT, isTest INTEGER NOT NULL, born INTEGER NOT NULL, orphaned INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX agents_by_file ON agents (fileId, qualifiedName);
  CREATE INDEX movers_by_body ON agents (bodyHash) WHERE born > 0 OR orphaned IS NOT NULL;
  CREATE INDEX movers_by_name ON agents (name) WHERE born > 0 OR orphaned IS NOT NULL;
  CREATE TABLE aliases (alias TEXT PRIMARY KEY, agentId TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX aliases_by_agent ON aliases (agentId);
  -- What commits did to agents, kept until the moves and the mail that follow from it are stored.
  CREATE TABLE unsettled (change TEXT, agentId TEXT, PRIMARY KEY (change, agentId)) WITHOUT ROWID;

  CREATE TABLE edges (
    fileId INTEGER, fromId TEXT, toId TEXT, kind TEXT NOT NULL, certain INTEGER NOT NULL, line INTEGER NOT NULL,
    written TEXT NOT NULL, calls TEXT NOT NULL, PRIMARY KEY (fileId, fromId, toId)
  ) WITHOUT ROWID;
  CREATE INDEX edges_by_target ON edges (toId);
  CREATE TABLE lookups (key TEXT, fileId INTEGER, PRIMARY KEY (fileId, key)) WITHOUT ROWID;
  CREATE INDEX lookups_by_key ON lookups (key);

  -- A use of an agent that has changed, with that agent as the caller last knew it.
  CREATE TABLE ripples (
    callerId TEXT, targetId TEXT, kind TEXT NOT NULL, certain INTEGER NOT NULL, line INTEGER NOT NULL,
    written TEXT NOT NULL, calls TEXT NOT NULL, oldName TEXT NOT NULL, oldPath TEXT NOT NULL,
    oldSignature TEXT NOT NULL, oldShape TEXT, announced TEXT, PRIMARY KEY (callerId, targetId)
  ) WITHOUT ROWID;

  CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, agentId TEXT NOT NULL, body TEXT NOT NULL,
    time INTEGER NOT NULL
  );
  CREATE INDEX events_by_kind ON events (kind, time);
  -- The message events that are still in an inbox. seen means that a turn has had it in its prompt.
  CREATE TABLE inbox (
    seq INTEGER PRIMARY KEY, agentId TEXT NOT NULL, topic TEXT, read INTEGER NOT NULL, seen INTEGER NOT NULL
  );
  CREATE INDEX inbox_by_agent ON inbox (agentId, topic);
  CREATE INDEX inbox_unread ON inbox (agentId) WHERE read = 0;
  CREATE TABLE chats (
    seq INTEGER PRIMARY KEY, agentId TEXT NOT NULL, role TEXT NOT NULL, content TEXT NOT NULL, time INTEGER NOT NULL
  );
  CREATE INDEX chats_by_agent ON chats (agentId);
  CREATE TABLE activity (agentId TEXT PRIMARY KEY, time INTEGER NOT NULL, question TEXT) WITHOUT ROWID;
  CREATE TABLE acquaintances (agentId TEXT, otherId TEXT, PRIMARY KEY (agentId, otherId)) WITHOUT ROWID;

  CREATE TABLE proposals (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agentId TEXT NOT NULL, summary TEXT NOT NULL,
    status TEXT NOT NULL, head TEXT, doubt TEXT, time INTEGER NOT NULL, decided INTEGER, jujutsu TEXT
  );
  CREATE INDEX proposals_by_status ON proposals (status, decided);
  CREATE INDEX proposals_by_jujutsu ON proposals (jujutsu) WHERE jujutsu IS NOT NULL;
  -- Texts are deflated. Once accepted, base and content are the file just before and just after.
  CREATE TABLE changes (
    proposalId TEXT NOT NULL, path TEXT NOT NULL, credits TEXT NOT NULL, base BLOB NOT NULL, content BLOB NOT NULL,
    UNIQUE (proposalId, path)
  );
  -- Files staged beside their targets. Once committed, they are moved into place even after a crash.
  CREATE TABLE staged (path TEXT PRIMARY KEY, draft TEXT NOT NULL, hash TEXT NOT NULL, committed INTEGER NOT NULL);
  `,
  `
  -- A file as it was before its last commit to the index, until what that broke has been found. Null for a new file.
  CREATE TABLE superseded (path TEXT PRIMARY KEY, facts TEXT);
  -- A use that was broken, or could not be judged, when it was last looked at. The body is a Suspect as JSON.
  CREATE TABLE suspects (
    userId TEXT, targetId TEXT, body TEXT NOT NULL, announced TEXT, PRIMARY KEY (userId, targetId)
  );
  INSERT INTO suspects SELECT callerId, targetId, json_object(
    'knew', json_object(
      'name', oldName, 'qualifiedName', iif(oldSignature = '', '', oldName), 'path', oldPath,
      'signature', oldSignature, 'shape', json(oldShape)
    ),
    'origin', 'reached', 'written', json_array(written), 'calls', json(calls),
    'certain', json(iif(certain, 'true', 'false')), 'isAccompanied', json('false'), 'isImplied', json('false')
  ), announced FROM ripples;
  DROP TABLE ripples;
  -- An Intent as JSON.
  ALTER TABLE proposals ADD COLUMN intent TEXT NOT NULL DEFAULT '{}';
  CREATE INDEX methods_by_name ON agents (name) WHERE type = 'method';
  -- JSON, for a change that makes or removes its file.
  ALTER TABLE changes ADD COLUMN whole TEXT;
  ALTER TABLE changes ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE edges DROP COLUMN calls;
  -- The lookups that all users of a barrel share. Each user has just the barrel's key among its own.
  CREATE TABLE barrel_lookups (key TEXT, barrel TEXT, PRIMARY KEY (barrel, key)) WITHOUT ROWID;
  CREATE INDEX barrel_lookups_by_key ON barrel_lookups (key);
  -- Whether its changes have been cut down from whole files to the lines around each edit.
  ALTER TABLE proposals ADD COLUMN trimmed INTEGER NOT NULL DEFAULT 0;
  `,
  `
  -- See PackedReferences.
  ALTER TABLE uses ADD COLUMN rows BLOB;
  -- With these columns, linking finds an agent's id without reading its row.
  DROP INDEX agents_by_file;
  CREATE INDEX agents_by_file ON agents (fileId, qualifiedName, orphaned, position);
  CREATE INDEX heirs ON edges (toId) WHERE kind = 'inherit';
  -- Few languages need it, so the first file in one of them makes it.
  DROP INDEX methods_by_name;
  `,
];

export const NOTES_MIGRATIONS = [
  `
  CREATE TABLE notes (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL, selector TEXT NOT NULL,
    text TEXT NOT NULL, author TEXT NOT NULL, updated_at INTEGER NOT NULL
  );
  CREATE INDEX notes_by_agent ON notes (agent_id);
  CREATE INDEX notes_by_selector ON notes (selector);
  `,
  `
  -- A JSON list of digests, oldest first. Null while the note is as it was written, and where it was written.
  ALTER TABLE notes ADD COLUMN versions TEXT;
  CREATE TABLE deleted_notes (versions TEXT PRIMARY KEY, selector TEXT NOT NULL);
  -- Where a note's agent was before a rename, and still is in other worktrees.
  CREATE TABLE former_selectors (note_id TEXT NOT NULL, selector TEXT NOT NULL, UNIQUE (note_id, selector));
  CREATE INDEX former_by_selector ON former_selectors (selector);
  -- A digest of its agent's code when the note was written or last edited. Null if that is not known.
  ALTER TABLE notes ADD COLUMN code TEXT;
  `,
];

export const SESSIONS_MIGRATIONS = [
  `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, updatedAt INTEGER NOT NULL, json TEXT NOT NULL);
  CREATE TABLE texts (key TEXT PRIMARY KEY, text TEXT NOT NULL);
  `,
];

export const CLASHES_MIGRATIONS = ["CREATE TABLE looks (root TEXT PRIMARY KEY, json TEXT NOT NULL);"];
