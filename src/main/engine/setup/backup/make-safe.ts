import { randomBytes } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import type { Restored } from '../../../../shared/contract/backup.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { readSources, writeSource } from '../../tenant/sources/rows.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { sameOrigin } from '../../upstream/targets/rules.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import type { Present } from './present.ts'

type Report = Pick<Restored, 'disabled' | 'need_tokens'>

/** The hash of no token. */
function deadHash(): string {
  return randomBytes(32).toString('hex')
}

/** A backup cannot know what was revoked after it, so only a token that is valid now is kept. */
function renewAgentTokens(db: Database, present: Present): Report['need_tokens'] {
  const agents = db
    .prepare<[], { id: string; name: string }>(
      'SELECT id, name FROM agents WHERE token_hash NOT NULL ORDER BY name',
    )
    .all()
  const update = db.prepare('UPDATE agents SET token_hash = ? WHERE id = ?')
  for (const { id } of agents) update.run(present.agentTokens.get(id) ?? deadHash(), id)
  return agents
    .filter(({ id }) => !present.agentTokens.has(id))
    .map(({ name }) => ({ kind: 'agent', name }))
}

/** Since the backup, a secret's name may have been given to one that is for another server. */
function disownMovedSecrets(db: Database, { id, target }: SourceRecord, now?: SourceRecord): void {
  if (!target || !now?.target) return
  if (!sameOrigin(now.target, target)) {
    db.prepare('DELETE FROM secret_names WHERE owner = ?').run(id)
  }
  const placesNow = secretPlaces(now.target)
  for (const [name, place] of secretPlaces(target)) {
    if (placesNow.get(name) === place) continue
    db.prepare('DELETE FROM secret_names WHERE owner = ? AND name = ?').run(id, name)
  }
}

/** Changes a copy of a backup so that using it revives no token and starts no command. */
export function makeSafe(db: Database, present: Present, at: Instant): Report {
  const report: Report = { disabled: [], need_tokens: renewAgentTokens(db, present) }
  for (const source of readSources(db).filter(({ status }) => status === 'live')) {
    const { id, name, kind, target, options } = source
    const now = present.sources.get(id)
    disownMovedSecrets(db, source, now)
    if (kind === 'sdk') {
      if (!now?.tokenHash) report.need_tokens.push({ kind: 'host', name })
      writeSource(db, { ...source, tokenHash: now?.tokenHash ?? deadHash() }, at)
    } else if (target?.type === 'stdio' && options.enabled) {
      report.disabled.push({ id, name })
      writeSource(db, { ...source, options: { ...options, enabled: false } }, at)
    }
  }
  db.exec('DELETE FROM client_setups')
  for (const row of present.setups) db.prepare('INSERT INTO client_setups VALUES (?, ?)').run(row)
  return report
}
