export const PLAYGROUND_SCHEMA = `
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
