export const SECRETS_2 = `
-- Connections whose secrets need work that SQL cannot do: see upgrade.ts.
CREATE TABLE secrets_to_do (
  source_id TEXT PRIMARY KEY,
  step TEXT NOT NULL CHECK (step IN ('upgrade', 'upgrade_restored', 'scrub'))
) STRICT, WITHOUT ROWID;
INSERT INTO secrets_to_do SELECT id, 'upgrade' FROM sources WHERE target_json NOT NULL;
`
