/** Takes format 2 to format 3. Once released, this text never changes. */
export const FORMAT_3 = `
-- Earlier formats stored 60 where no timeout was set.
UPDATE sources SET options_json = json_set(options_json,
  '$.share', iif(kind = 'sdk', 'all', 'session'),
  '$.follow_client', json('false'),
  '$.timeout_seconds', nullif(options_json ->> '$.timeout_seconds', 60));

-- What a Source's Checks last found beside its Tools: see surfaces.ts.
CREATE TABLE surfaces (
  source_id TEXT PRIMARY KEY REFERENCES sources,
  json TEXT NOT NULL
) STRICT;

-- What a Source first listed to the latest session of each kind of client in each folder.
CREATE TABLE session_lists (
  id INTEGER PRIMARY KEY,
  source_id TEXT NOT NULL REFERENCES sources,
  -- A hash of the client's profile, folder and masked arguments.
  viewpoint TEXT NOT NULL,
  at INTEGER NOT NULL,
  -- The Source's catalog version at that time.
  version_id INTEGER,
  -- Rows like those of catalog_tools.
  tools_json TEXT NOT NULL,
  UNIQUE (source_id, viewpoint)
) STRICT;

-- A client session as it named itself. One whose client or folder changes gets another row.
CREATE TABLE client_sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  key_hash TEXT NOT NULL,
  kind TEXT NOT NULL,
  -- When it was last known to be live.
  seen_at INTEGER NOT NULL,
  -- The newest of its tallied Calls; 0 for none.
  last_call INTEGER NOT NULL DEFAULT 0,
  client_name TEXT,
  client_version TEXT,
  folder TEXT,
  -- Its revision, name and capabilities; null when they are too large to keep.
  profile_json TEXT
) STRICT;
CREATE INDEX client_sessions_by_key ON client_sessions (agent_id, key_hash);
CREATE INDEX client_sessions_by_age ON client_sessions (seen_at);

CREATE TRIGGER session_removed AFTER DELETE ON client_sessions WHEN old.folder NOT NULL
BEGIN UPDATE removed SET payloads = 1 WHERE payloads = 0; END;

ALTER TABLE calls ADD COLUMN session_id INTEGER;
-- 'prompt' or 'resource', with the prompt's name or the URI. Null for a Tool Call.
ALTER TABLE calls ADD COLUMN read_kind TEXT;
ALTER TABLE calls ADD COLUMN read_name TEXT;
ALTER TABLE calls ADD COLUMN round_count INTEGER;

-- A question that a server put to the client during a Call. Its texts are kept only while the
-- Call has a row in payloads, and count towards retention.payload_bytes from the start.
CREATE TABLE rounds (
  id INTEGER PRIMARY KEY,
  call_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  method TEXT NOT NULL,
  asked_at INTEGER NOT NULL,
  -- Null until it is answered or given up.
  waited_us INTEGER,
  answered INTEGER NOT NULL DEFAULT 0,
  -- PAYLOAD_FLAGS: those of arguments for the question, and those of a result for the answer.
  flags INTEGER NOT NULL,
  question TEXT,
  answer TEXT,
  UNIQUE (call_id, number)
) STRICT;

CREATE TRIGGER round_added AFTER INSERT ON rounds
BEGIN
  UPDATE retention SET payload_bytes = payload_bytes + coalesce(octet_length(new.question), 0);
END;

CREATE TRIGGER round_rewritten AFTER UPDATE OF question, answer ON rounds
BEGIN
  UPDATE retention SET payload_bytes = payload_bytes
    + coalesce(octet_length(new.question), 0) + coalesce(octet_length(new.answer), 0)
    - coalesce(octet_length(old.question), 0) - coalesce(octet_length(old.answer), 0);
END;

CREATE TRIGGER round_texts_deleted AFTER DELETE ON payloads
BEGIN
  UPDATE rounds SET flags = 0, question = NULL, answer = NULL WHERE call_id = old.call_id;
END;

CREATE TRIGGER rounds_deleted AFTER DELETE ON calls WHEN old.round_count NOT NULL
BEGIN DELETE FROM rounds WHERE call_id = old.id; END;
`
