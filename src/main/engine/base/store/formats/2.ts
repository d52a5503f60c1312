/** Takes format 1 to format 2. Once released, this text never changes. */
export const FORMAT_2 = `
-- Connections whose secrets need work that SQL cannot do: see upgrade.ts.
CREATE TABLE secrets_to_do (
  source_id TEXT PRIMARY KEY,
  step TEXT NOT NULL CHECK (step IN ('upgrade', 'upgrade_restored', 'scrub'))
) STRICT, WITHOUT ROWID;
INSERT INTO secrets_to_do SELECT id, 'upgrade' FROM sources WHERE target_json NOT NULL;

-- Tells a search which of the Calls with ids in [from_call, to_call) it can skip. Segments never
-- overlap. A filter holds hashes, no text, and goes when any of the text that it was made from goes.
CREATE TABLE search_segments (
  to_call INTEGER PRIMARY KEY,
  from_call INTEGER NOT NULL,
  first_piece INTEGER NOT NULL,
  piece_count INTEGER NOT NULL,
  -- The id at which each of its blocks starts.
  starts_json TEXT NOT NULL
) STRICT;

-- The segments' filters, in pieces, of which a search reads a few.
CREATE TABLE search_pieces (
  id INTEGER PRIMARY KEY,
  bits BLOB NOT NULL
) STRICT;

CREATE TRIGGER search_segment_deleted AFTER DELETE ON search_segments
BEGIN
  DELETE FROM search_pieces WHERE id >= old.first_piece AND id < old.first_piece + old.piece_count;
END;

CREATE TRIGGER searched_call_deleted AFTER DELETE ON calls
BEGIN
  DELETE FROM search_segments WHERE from_call <= old.id
    AND to_call = (SELECT min(to_call) FROM search_segments WHERE to_call > old.id);
END;

CREATE TRIGGER searched_payload_deleted AFTER DELETE ON payloads
BEGIN
  DELETE FROM search_segments WHERE from_call <= old.call_id
    AND to_call = (SELECT min(to_call) FROM search_segments WHERE to_call > old.call_id);
END;

-- The subjects whose name meant no Tool, with the starts of the first and the last quarter hour in
-- which it was called. Retention finds their roll-ups by these.
CREATE TABLE made_up_names (
  subject_id INTEGER PRIMARY KEY,
  first_quarter INTEGER NOT NULL,
  last_quarter INTEGER NOT NULL
) STRICT;
CREATE INDEX made_up_names_by_age ON made_up_names (last_quarter);

-- Grain 2 counts subjects, and the buckets below 2^28 are quarter hours.
INSERT INTO made_up_names
  SELECT scope_id, min(bucket) * 900000, max(bucket) * 900000 FROM rollups
  WHERE grain = 2 AND bucket < 268435456
    AND scope_id IN (SELECT id FROM call_subjects WHERE source_id = '')
  GROUP BY scope_id;

-- How much of a Source's history was dropped to keep it within its limit in bytes.
CREATE TABLE dropped_history (
  source_id TEXT PRIMARY KEY REFERENCES sources,
  -- Checks, and catalog versions, are complete from these times on. 0 when none were dropped.
  checks_before INTEGER NOT NULL DEFAULT 0,
  versions_before INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Whether an Agent was in search mode up to each change. Its present mode is in agents.
CREATE TABLE past_search_modes (
  id INTEGER PRIMARY KEY,
  agent_id TEXT NOT NULL REFERENCES agents,
  until INTEGER NOT NULL,
  -- Null for the time under format 1, which kept no record of it.
  search_mode INTEGER
) STRICT;
INSERT INTO past_search_modes
SELECT NULL, id, max(created_at, coalesce((SELECT max(until) FROM uptime), 0)), NULL FROM agents;

-- What has been removed since the file was last rewritten: see erase.ts.
CREATE TABLE removed (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  settings INTEGER NOT NULL,
  payloads INTEGER NOT NULL
) STRICT;
-- Format 1 left whatever was removed readable.
INSERT INTO removed VALUES (1, EXISTS (SELECT 1 FROM sources), 0);

CREATE TRIGGER target_removed AFTER UPDATE OF target_json ON sources
WHEN old.target_json NOT NULL AND old.target_json IS NOT new.target_json
BEGIN UPDATE removed SET settings = 1; END;

CREATE TRIGGER example_removed AFTER DELETE ON saved_examples
BEGIN UPDATE removed SET settings = 1; END;

CREATE TRIGGER payload_removed AFTER DELETE ON payloads
BEGIN UPDATE removed SET payloads = 1 WHERE payloads = 0; END;

-- The hashes of the definitions that an imported export had approved, until the first Check.
CREATE TABLE imported_approvals (
  source_id TEXT PRIMARY KEY REFERENCES sources,
  hashes_json TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The time from a backup to its restore, of which this database knows nothing.
CREATE TABLE restore_gaps (
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
) STRICT;
`
