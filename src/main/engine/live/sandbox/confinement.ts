import { join } from 'node:path'
import type { Database } from 'better-sqlite3'
import type { Refusal } from '../../../../shared/contract/sandbox.ts'
import type { SourceOptions } from '../../../../shared/contract/sources.ts'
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

/**
 * A Source keeps its first refusals, each in its place. A command could otherwise move another
 * grant under the pointer just before a click.
 */
const KEPT = 50

type Stored = Refusal & { at: Instant }

export function readRefusals(db: Database, source: SourceRecord): Stored[] {
  return db
    .prepare<[string], Stored>(
      `SELECT kind, subject, offered_grant AS "grant", at FROM sandbox_refusals
       WHERE source_id = ? ORDER BY rowid`,
    )
    .all(source.id)
}

export function dropRefusals(db: Database, { id }: SourceRecord, refusals: Refusal[]): void {
  const drop = db.prepare(
    'DELETE FROM sandbox_refusals WHERE source_id = ? AND kind = ? AND subject = ?',
  )
  for (const { kind, subject } of refusals) drop.run(id, kind, subject)
}

function record(deps: ConfinementDeps, source: SourceRecord, refusal: Refusal): void {
  const { db, clock, events, log } = deps
  const row = { ...refusal, id: source.id, at: clock.now() }
  try {
    const again = db.prepare(
      `UPDATE sandbox_refusals SET at = @at
       WHERE source_id = @id AND kind = @kind AND (subject = @subject OR offered_grant = @grant)`,
    )
    if (again.run(row).changes === 0 && readRefusals(db, source).length < KEPT) {
      db.prepare('INSERT INTO sandbox_refusals VALUES (@id, @kind, @subject, @grant, @at)').run(row)
    }
    events.changed('sessions')
  } catch (error) {
    log.warn({ err: error }, 'A refusal of the sandbox could not be stored')
  }
}

export function scratchOf(home: string, source: SourceRecord): string {
  return join(home, 'sandboxes', encodeURIComponent(source.id).replaceAll('.', '%2E'))
}

/** A process that sessions share has no `${folder}`, since it would open one session's to the others. */
export function unlessShared(
  share: SourceOptions['share'],
  folder: string | undefined,
): string | undefined {
  return share === 'session' ? folder : undefined
}

/**
 * Where a Source's process stands if its target has a sandbox. Toolwatch's own has no `client`,
 * and its working folder is `${folder}`.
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
    folder: unlessShared(source.options.share, folder),
    onRefusal: (refusal) => record(deps, source, refusal),
  }
}
