export const TEAM = `
-- Each Agent's latest invite. It is good only while the Agent has the token that it had then.
CREATE TABLE invites (
  agent_id TEXT PRIMARY KEY,
  code_hash TEXT NOT NULL UNIQUE,
  token_hash TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
`
