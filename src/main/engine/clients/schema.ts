export const CLIENTS_SCHEMA = `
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
`
