export const RECORDS_2 = `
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
`
