export const LEASES = `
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
`
