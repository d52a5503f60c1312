export const HELD = `
-- A Call that a rule held. Until it is allowed, its row in calls has sent = 0.
CREATE TABLE holds (
  call_id INTEGER PRIMARY KEY,
  rule_ids_json TEXT NOT NULL,
  answer TEXT CHECK (answer IN ('allowed', 'allowed_for_session', 'declined')),
  -- Null while it waits, and if the engine was killed meanwhile.
  waited_us INTEGER,
  note TEXT
) STRICT;

-- What tells a repeat of a Call whose Outcome is unknown, or may yet become so.
CREATE TABLE call_fingerprints (
  call_id INTEGER PRIMARY KEY,
  agent_id TEXT NOT NULL,
  source_id TEXT NOT NULL,
  native_name TEXT NOT NULL,
  -- Of the masked arguments. Null until it has been made from the retained ones.
  fingerprint TEXT
) STRICT;
CREATE INDEX call_fingerprints_by_tool
  ON call_fingerprints (agent_id, source_id, native_name, fingerprint);
CREATE INDEX call_fingerprints_to_make ON call_fingerprints (call_id) WHERE fingerprint IS NULL;

INSERT INTO call_fingerprints
SELECT calls.id, agent_id, source_id, native_name, NULL
FROM calls CROSS JOIN call_subjects ON call_subjects.id = subject_id
WHERE outcome = 'outcome_unknown' AND read_kind IS NULL;

CREATE TRIGGER ruled_call_deleted AFTER DELETE ON calls
BEGIN
  DELETE FROM holds WHERE call_id = old.id;
  DELETE FROM call_fingerprints WHERE call_id = old.id;
END;

-- The Calls that limits let through in the last minute, so that a restart gives no new allowance.
CREATE TABLE limit_uses (
  at INTEGER NOT NULL,
  call_id INTEGER NOT NULL,
  rule_id TEXT NOT NULL,
  agent_id TEXT NOT NULL,
  PRIMARY KEY (at, call_id, rule_id)
) STRICT, WITHOUT ROWID;
`
