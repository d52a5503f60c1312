export const STORE_2 = `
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

-- The time from a backup to its restore, of which this database knows nothing.
CREATE TABLE restore_gaps (
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
) STRICT;
`
