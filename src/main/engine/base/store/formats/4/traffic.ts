export const TRAFFIC = `
-- The messages that outlive a restart, masked. Columns are named as in the admin contract.
CREATE TABLE traffic (
  id INTEGER PRIMARY KEY,
  source_id TEXT NOT NULL,
  -- The latest Call that it was kept for, and goes with. Null for a handshake alone.
  kept_for INTEGER,
  stored_bytes INTEGER NOT NULL,
  at INTEGER NOT NULL,
  session TEXT NOT NULL,
  session_id TEXT NOT NULL,
  revision TEXT,
  server TEXT,
  call_id INTEGER,
  handshake INTEGER NOT NULL,
  kind TEXT NOT NULL,
  direction TEXT,
  method TEXT,
  name TEXT,
  summary TEXT NOT NULL,
  state TEXT,
  problem TEXT,
  duration_ms REAL,
  bytes INTEGER NOT NULL,
  reply_bytes INTEGER,
  http_method TEXT,
  http_url TEXT,
  http_status INTEGER,
  cut INTEGER NOT NULL,
  request_headers TEXT,
  response_headers TEXT,
  text TEXT,
  reply TEXT
) STRICT;
CREATE INDEX traffic_by_source ON traffic (source_id, id, stored_bytes);
CREATE INDEX traffic_by_call ON traffic (kept_for) WHERE kept_for NOT NULL;

CREATE TRIGGER traffic_of_call_deleted AFTER DELETE ON calls WHEN old.outcome IS NOT 'succeeded'
BEGIN DELETE FROM traffic WHERE kept_for = old.id; END;

CREATE TRIGGER traffic_of_payload_deleted AFTER DELETE ON payloads
BEGIN DELETE FROM traffic WHERE kept_for = old.call_id; END;

CREATE TRIGGER traffic_removed AFTER DELETE ON traffic WHEN old.kept_for NOT NULL AND old.text NOT NULL
BEGIN UPDATE removed SET payloads = 1 WHERE payloads = 0; END;
`
