export const CATALOG = `
-- A version's instructions, prompts and resource templates, in the server's order.
CREATE TABLE catalog_items (
  id INTEGER PRIMARY KEY,
  version_id INTEGER NOT NULL REFERENCES catalog_versions ON DELETE CASCADE,
  type TEXT NOT NULL,
  native_name TEXT NOT NULL,
  definition_id INTEGER NOT NULL
) STRICT;
CREATE INDEX catalog_items_by_version ON catalog_items (version_id);

-- The types of which a version knows nothing, which is not the same as having none.
CREATE TABLE unread_items (
  version_id INTEGER NOT NULL REFERENCES catalog_versions ON DELETE CASCADE,
  type TEXT NOT NULL,
  PRIMARY KEY (version_id, type)
) STRICT, WITHOUT ROWID;
-- The versions in force get theirs from surfaces, by work that SQL cannot do: see adopt.ts.
INSERT INTO unread_items SELECT catalog_versions.id, value
FROM catalog_versions, json_each('["instructions","prompt","template"]');

ALTER TABLE approvals ADD COLUMN type TEXT NOT NULL DEFAULT 'tool';
-- Null for an export that knew only Tools.
ALTER TABLE imported_approvals ADD COLUMN item_hashes_json TEXT;

ALTER TABLE session_lists ADD COLUMN type TEXT NOT NULL DEFAULT 'tool';
-- Set where a client under review was offered a list of which format 3 kept no record.
ALTER TABLE session_lists ADD COLUMN unrecorded INTEGER NOT NULL DEFAULT 0;
INSERT INTO session_lists
SELECT NULL, source_id, viewpoint || ' ' || types.value, at, sources.version_id, '[]', types.value, 1
FROM session_lists JOIN sources ON sources.id = source_id,
  json_each('["instructions","prompt","template"]') AS types
WHERE options_json ->> '$.review_changes';
`
