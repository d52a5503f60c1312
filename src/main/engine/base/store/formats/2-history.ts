export const HISTORY_2 = `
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
`
