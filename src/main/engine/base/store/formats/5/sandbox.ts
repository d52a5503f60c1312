export const SANDBOX = `
CREATE TABLE sandbox_refusals (
  source_id TEXT NOT NULL REFERENCES sources,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  -- Null when no grant is offered for it.
  offered_grant TEXT,
  at INTEGER NOT NULL,
  UNIQUE (source_id, kind, subject)
) STRICT;
`
