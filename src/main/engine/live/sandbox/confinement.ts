import { join } from 'node:path'
import type { Database } from 'better-sqlite3'
import type { Refusal } from '../../../../shared/contract/sandbox.ts'
import type { Instant } from '../../../../shared/domain.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Confinement } from '../../upstream/types.ts'

export interface ConfinementDeps {
  home: string
  db: Database
  clock: Clock
  events: Events
  log: Log
}

/** How many of a Source's refusals are kept. */
const KEPT = 50

export function readRefusals(db: Database, source: SourceRecord): (Refusal & { at: Instant })[] {
  return db
    .prepare<[string], Refusal & { at: Instant }>(
      `SELECT kind, subject, offered_grant AS "grant", at FROM sandbox_refusals
       WHERE source_id = ? ORDER BY rowid DESC`,
    )
    .all(source.id)
}

/** Keeps the newest `kept`. */
export function dropRefusals(db: Database, { id }: SourceRecord, kept = 0): void {
  db.prepare(
    `DELETE FROM sandbox_refusals WHERE rowid IN
       (SELECT rowid FROM sandbox_refusals WHERE source_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
  ).run(id, kept)
}

function record(deps: ConfinementDeps, source: SourceRecord, refusal: Refusal): void {
  const { db, clock, events, log } = deps
  const { kind, subject, grant } = refusal
  try {
    db.prepare(
      `DELETE FROM sandbox_refusals WHERE source_id = ? AND kind = ? AND offered_grant = ?`,
    ).run(source.id, kind, grant)
    db.prepare('INSERT OR REPLACE INTO sandbox_refusals VALUES (?, ?, ?, ?, ?)').run(
      source.id,
      kind,
      subject,
      grant,
      clock.now(),
    )
    dropRefusals(db, source, KEPT)
    events.changed('sessions')
  } catch (error) {
    log.warn({ err: error }, 'A refusal of the sandbox could not be stored')
  }
}

export function scratchOf(home: string, source: SourceRecord): string {
  return join(home, 'sandboxes', encodeURIComponent(source.id).replaceAll('.', '%2E'))
}

/**
 * Where a Source's process stands if its target has a sandbox. Toolwatch's own has no `client`,
 * and its working folder is `${folder}`. A process that sessions share has no folder, since it would
 * open one session's to the others.
 */
export function confinementOf(
  deps: ConfinementDeps,
  source: SourceRecord,
  client?: { folder: string | undefined },
): Confinement {
  const { target } = source
  const own = target?.type === 'stdio' ? target.cwd : undefined
  const folder = client ? client.folder : own
  return {
    dataFolder: deps.home,
    scratch: scratchOf(deps.home, source),
    folder: source.options.share === 'session' ? folder : undefined,
    onRefusal: (refusal) => record(deps, source, refusal),
  }
}
