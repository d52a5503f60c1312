export const RULES = `
-- A rule never changes: an edit ends one row and begins another.
CREATE TABLE rules (
  id TEXT PRIMARY KEY,
  -- Null for every Agent, and for every Source.
  agent_id TEXT REFERENCES agents,
  source_id TEXT REFERENCES sources,
  -- The action and the other conditions.
  clauses_json TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER
) STRICT;
`
