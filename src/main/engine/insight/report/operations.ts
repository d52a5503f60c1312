import type { Handlers, Invoke } from '../../../../shared/contract/index.ts'
import type { Report, reportContract } from '../../../../shared/contract/report.ts'
import { type Instant, REASONS } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { DAY, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { unreviewedUnknownCount } from '../recorded-calls/unknown-queue.ts'
import type { Span } from '../timeline/intervals.ts'
import { readDowntime } from '../timeline/past.ts'
import { readOutages, timed, type OutageDeps } from './outages.ts'

interface ReportDeps extends OutageDeps {
  clock: Clock
  invoke: Invoke
}

/** Checks and uptime are kept this long; before that, silence would read as downtime. */
const ON_RECORD_MS = 30 * DAY

async function catalogChanges(
  deps: ReportDeps,
  { since, until }: Span,
): Promise<Report['catalog_changes']> {
  const changed = deps.db
    .prepare<[Instant], { id: string; name: string; count: number }>(
      `SELECT source_id AS id, name, count(*) AS count
       FROM catalog_versions JOIN sources ON sources.id = source_id WHERE at >= ? GROUP BY source_id`,
    )
    .all(since)
  const found: Report['catalog_changes'] = []
  for (const { id, name, count } of changed) {
    const { versions } = await deps.invoke('history.versions', { source: id, limit: count })
    for (const { id: version, at, changes } of versions) {
      if (!changes || Date.parse(at) >= until) continue
      found.push({ source_id: id, source_name: name, at, version_id: version, ...changes })
    }
  }
  return found.sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
}

export function reportOperations(deps: ReportDeps): Handlers<typeof reportContract> {
  return {
    async 'report.get'(asked) {
      const { clock, db, invoke } = deps
      const now = clock.now()
      const until = asked.until ?? now + 1
      const since = asked.since ?? until - 7 * DAY
      const period = { since: timestamp(since), until: timestamp(until) }
      const { groups } = await invoke('analytics.query', { ...period, by: 'reason' })

      const firstSource = db
        .prepare<[], Instant | null>('SELECT min(created_at) FROM sources')
        .pluck()
        .get()
      const onRecord = {
        since: Math.max(since, firstSource ?? now, now - ON_RECORD_MS),
        until: Math.min(until, now),
      }
      const downtime = readDowntime(db, onRecord, now)
      return {
        ...period,
        outages: await readOutages(deps, onRecord, downtime, until >= now),
        downtime: downtime.map(timed).reverse(),
        catalog_changes: await catalogChanges(deps, { since, until }),
        failures: groups.flatMap(({ key, calls }) =>
          REASONS.filter((reason) => reason === key).map((reason) => ({
            reason,
            name: REASON[reason].label,
            count: calls,
          })),
        ),
        safety_blocks: (await invoke('analytics.safetyBlocks', period)).count,
        unreviewed_unknowns: unreviewedUnknownCount(deps.db),
      }
    },
  }
}
