export const ANALYTICS_SCHEMA = `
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
`
