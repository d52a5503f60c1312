/**
 * Format 1 is released, so this text never changes: SQLite stores it, comments included, and a
 * restore compares it. Times are Unix milliseconds. A table with `since` and `until` keeps its
 * history: a row holds for `[since, until)`, and the present is `until IS NULL`.
 */
export const FORMAT_1 = `
CREATE TABLE settings (
  key TEXT PRIMARY KEY,
  json TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- When an engine was running and awake.
CREATE TABLE uptime (
  id INTEGER PRIMARY KEY,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
) STRICT;

CREATE TABLE sources (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('live', 'deleted', 'forgotten')),
  options_json TEXT NOT NULL,
  -- Secrets appear as placeholders for keychain entries.
  target_json TEXT,
  -- Tool Hosts only.
  token_hash TEXT,
  created_at INTEGER NOT NULL,
  version_id INTEGER REFERENCES catalog_versions,
  -- Of the list and the rules that version_id was last confirmed by.
  fingerprint TEXT,
  observed_at INTEGER
) STRICT;

-- Which entries the keychain holds for us. Their values are never stored here.
CREATE TABLE secret_names (
  owner TEXT NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (owner, name)
) STRICT, WITHOUT ROWID;

-- A Source's name and policy, from each change on.
CREATE TABLE source_states (
  id INTEGER PRIMARY KEY,
  source_id TEXT NOT NULL REFERENCES sources,
  at INTEGER NOT NULL,
  name TEXT NOT NULL,
  status TEXT NOT NULL,
  enabled INTEGER NOT NULL,
  calls_allowed INTEGER NOT NULL,
  review_changes INTEGER NOT NULL
) STRICT;
CREATE INDEX source_states_by_source ON source_states (source_id, at);

CREATE TABLE checks (
  id INTEGER PRIMARY KEY,
  source_id TEXT NOT NULL REFERENCES sources,
  finished_at INTEGER NOT NULL,
  duration_ms REAL NOT NULL,
  -- The catalog that a successful Check found; null when it failed.
  version_id INTEGER,
  tool_count INTEGER NOT NULL,
  protocol_version TEXT,
  server_json TEXT,
  warnings_json TEXT,
  failure_json TEXT
) STRICT;
CREATE INDEX checks_by_source ON checks (source_id, finished_at, version_id);

CREATE TABLE definitions (
  id INTEGER PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  description TEXT,
  json TEXT NOT NULL
) STRICT;

CREATE TABLE catalog_versions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source_id TEXT NOT NULL REFERENCES sources,
  at INTEGER NOT NULL,
  hash TEXT NOT NULL,
  tool_count INTEGER NOT NULL,
  compatible_count INTEGER NOT NULL
) STRICT;
CREATE INDEX catalog_versions_by_source ON catalog_versions (source_id, at);

CREATE TABLE catalog_tools (
  version_id INTEGER NOT NULL REFERENCES catalog_versions ON DELETE CASCADE,
  native_name TEXT NOT NULL,
  definition_id INTEGER NOT NULL,
  -- Reasons and warnings; null when there are none.
  verdict_json TEXT,
  PRIMARY KEY (version_id, native_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE approvals (
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  definition_id INTEGER NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER
) STRICT;
CREATE INDEX approvals_by_tool ON approvals (source_id, native_name);

CREATE TABLE agents (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  -- Null once removed: the row stays, to name the Agent's Calls.
  token_hash TEXT,
  client TEXT,
  search_mode INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  last_seen_at INTEGER,
  removed_at INTEGER
) STRICT;

CREATE TABLE assignments (
  agent_id TEXT NOT NULL REFERENCES agents,
  source_id TEXT NOT NULL REFERENCES sources,
  since INTEGER NOT NULL,
  until INTEGER
) STRICT;
CREATE INDEX assignments_by_agent ON assignments (agent_id, source_id);

CREATE TABLE switched_off (
  agent_id TEXT NOT NULL REFERENCES agents,
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER
) STRICT;
CREATE INDEX switched_off_by_agent ON switched_off (agent_id, source_id, native_name);

CREATE TABLE offers (
  agent_id TEXT NOT NULL REFERENCES agents,
  model_name TEXT NOT NULL,
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER
) STRICT;
CREATE INDEX offers_by_name ON offers (agent_id, model_name);

-- Here until is always known, and moves when a pause is cleared early.
CREATE TABLE pauses (
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
) STRICT;
CREATE INDEX pauses_by_tool ON pauses (source_id, native_name);

-- Who called what, stored once so that Calls and their counts stay small. '' stands for none.
CREATE TABLE call_subjects (
  id INTEGER PRIMARY KEY,
  agent_id TEXT NOT NULL,
  source_id TEXT NOT NULL,
  native_name TEXT NOT NULL,
  model_name TEXT NOT NULL,
  UNIQUE (agent_id, source_id, native_name, model_name)
) STRICT;

-- The id encodes the start time, so a period is a range of ids and needs no index.
CREATE TABLE calls (
  id INTEGER PRIMARY KEY,
  subject_id INTEGER NOT NULL,
  task_id TEXT NOT NULL,
  definition_id INTEGER,
  -- Null while the Call runs.
  outcome TEXT,
  reason TEXT,
  sent INTEGER NOT NULL,
  duration_us INTEGER,
  error TEXT
) STRICT;

CREATE TABLE payloads (
  call_id INTEGER PRIMARY KEY,
  -- The PAYLOAD_FLAGS that apply: what was masked or cut.
  flags INTEGER NOT NULL,
  arguments TEXT NOT NULL,
  result TEXT
) STRICT;

-- Calls that still run or are not yet counted. A Call joins in its first commit, and leaves in
-- the transaction that counts it.
CREATE TABLE untallied (call_id INTEGER PRIMARY KEY) STRICT;

-- DPoP proofs that are still in date. They are stored so that a restart lets none be used again.
CREATE TABLE spent_proofs (
  hash TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX spent_proofs_by_expiry ON spent_proofs (expires_at);

CREATE INDEX call_subjects_by_model_name ON call_subjects (model_name);
CREATE INDEX call_subjects_by_native_name ON call_subjects (native_name);
CREATE INDEX call_subjects_by_source ON call_subjects (source_id);

-- What the coarse roll-ups count: an Agent, or an Agent with one Source. See grains.ts.
CREATE TABLE rollup_scopes (
  id INTEGER PRIMARY KEY,
  grain INTEGER NOT NULL,
  agent_id TEXT NOT NULL,
  source_id TEXT NOT NULL,
  UNIQUE (grain, agent_id, source_id)
) STRICT;

-- Time comes before scope in the key, so that a tally writes only to the newest pages.
CREATE TABLE rollups (
  grain INTEGER NOT NULL,
  -- A stretch of time: see buckets.ts.
  bucket INTEGER NOT NULL,
  -- Of call_subjects at the finest grain, else of rollup_scopes.
  scope_id INTEGER NOT NULL,
  -- "cell,count,cell,count": see cells.ts.
  endings TEXT NOT NULL,
  durations TEXT,
  PRIMARY KEY (grain, bucket, scope_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE tasks (
  last_call INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agent_id TEXT NOT NULL,
  first_call INTEGER NOT NULL,
  finished INTEGER NOT NULL,
  succeeded INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  outcome_unknown INTEGER NOT NULL
) STRICT;
CREATE INDEX tasks_by_agent ON tasks (agent_id);

-- A row without a verdict is in the queue.
CREATE TABLE unknown_calls (
  call_id INTEGER PRIMARY KEY,
  verdict TEXT CHECK (verdict IN ('ran', 'did_not_run')),
  note TEXT,
  resolved_at INTEGER
) STRICT;
CREATE INDEX unknown_calls_unreviewed ON unknown_calls (call_id) WHERE verdict IS NULL;

-- Tells which definitions the retained Calls need, without an index on calls.
CREATE TABLE definition_uses (
  definition_id INTEGER PRIMARY KEY,
  last_call INTEGER NOT NULL
) STRICT;

CREATE TABLE retention (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  -- Every Call that started at or after this is still retained.
  horizon INTEGER NOT NULL,
  -- Of the tallied Calls.
  payload_bytes INTEGER NOT NULL
) STRICT;
INSERT INTO retention VALUES (1, 0, 0);

CREATE TRIGGER payload_deleted AFTER DELETE ON payloads
WHEN NOT EXISTS (SELECT 1 FROM untallied WHERE call_id = old.call_id)
BEGIN
  UPDATE retention SET payload_bytes =
    payload_bytes - octet_length(old.arguments) - coalesce(octet_length(old.result), 0);
END;

-- Which Source an entry of a config became, so that the two stay paired when the Source is edited.
CREATE TABLE imported_entries (
  -- A hash of the entry's file, name and masked target.
  fingerprint TEXT PRIMARY KEY,
  source_id TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Tools that were switched off in the client that a Source came from.
CREATE TABLE imported_tools_off (
  source_id TEXT NOT NULL,
  native_name TEXT NOT NULL,
  PRIMARY KEY (source_id, native_name)
) STRICT, WITHOUT ROWID;

-- What connect did to a client's file, and how to take it back.
CREATE TABLE client_setups (
  client TEXT PRIMARY KEY,
  json TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE saved_examples (
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  name TEXT NOT NULL,
  arguments TEXT NOT NULL,
  saved_at INTEGER NOT NULL,
  PRIMARY KEY (source_id, native_name, name)
) STRICT;

-- Tools for which the user has confirmed a destructive Call.
CREATE TABLE accepted_warnings (
  source_id TEXT NOT NULL REFERENCES sources,
  native_name TEXT NOT NULL,
  PRIMARY KEY (source_id, native_name)
) STRICT, WITHOUT ROWID;
`
