export const ACCESS_SCHEMA = `
-- DPoP proofs that are still in date. They are stored so that a restart lets none be used again.
CREATE TABLE spent_proofs (
  hash TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX spent_proofs_by_expiry ON spent_proofs (expires_at);
`
