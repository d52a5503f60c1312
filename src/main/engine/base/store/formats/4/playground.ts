export const PLAYGROUND = `
-- The client that the Playground plays for a Source, where the user has chosen one.
CREATE TABLE playground_clients (
  source_id TEXT NOT NULL UNIQUE REFERENCES sources,
  json TEXT NOT NULL
) STRICT;

-- The Sources that have Watch on.
CREATE TABLE playground_watches (
  source_id TEXT NOT NULL UNIQUE REFERENCES sources
) STRICT;
`
