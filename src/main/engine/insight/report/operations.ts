import type { Database } from 'better-sqlite3'
import type { Handlers, Invoke } from '../../../../shared/contract/index.ts'
import type { Report, reportContract } from '../../../../shared/contract/report.ts'
import { type Instant, PLAYGROUND, REASONS } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { DAY, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { readRestoreGaps } from '../../base/store/restore-gaps.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import { readDroppedHistory } from '../../tenant/catalog/history-size.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Span } from '../timeline/intervals.ts'
import { partOnRecord, readDowntime, stateReader } from '../timeline/past.ts'
import { holderReader, readOutages, timed } from './outages.ts'

interface ReportDeps {
  db: Database
  clock: Clock
  invoke: Invoke
  sources: Sources
  agents: Agents
  checks: Checks
}

async function catalogChanges(
  { db, invoke }: ReportDeps,
  sources: readonly SourceRecord[],
  { since, until }: Span,
): Promise<Report['catalog_changes']> {
  const countSince = db
    .prepare<[string, Instant], number>(
      'SELECT count(*) FROM catalog_versions WHERE source_id = ? AND at >= ?',
    )
    .pluck()
  const found: Report['catalog_changes'] = []
  for (const { id, name } of sources) {
    const limit = countSince.get(id, since)
    if (!limit) continue
    const { versions } = await invoke('history.versions', { source: id, limit })
    for (const { id: version, at, changes } of versions) {
      if (!changes || Date.parse(at) >= until) continue
      found.push({ source_id: id, source_name: name, at, version_id: version, ...changes })
    }
  }
  return found.sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
}

function droppedSince(db: Database, { id, name }: SourceRecord, since: Instant): Report['dropped'] {
  const { checksBefore, versionsBefore } = readDroppedHistory(db, id)
  const parts = [
    { of: 'outages', before: checksBefore },
    { of: 'catalog_changes', before: versionsBefore },
  ] as const
  return parts
    .filter(({ before }) => before > 0 && before >= since)
    .map(({ of, before }) => ({ source_id: id, source_name: name, of, before: timestamp(before) }))
}

export function reportOperations(deps: ReportDeps): Handlers<typeof reportContract> {
  const { agents, clock, db, invoke } = deps
  return {
    async 'report.get'(asked) {
      const now = clock.now()
      const until = asked.until ?? now + 1
      const since = asked.since ?? until - 7 * DAY
      const period = { since: timestamp(since), until: timestamp(until) }
      const source = asked.source === undefined ? undefined : deps.sources.find(asked.source)
      const agent = asked.agent === undefined ? undefined : agents.findEver(asked.agent)
      const filter = { source: source?.id, agent: agent?.id }
      const { groups } = await invoke('analytics.query', { ...period, ...filter, by: 'reason' })

      const holdersOf = holderReader(db)
      const wasHeld = (sourceId: string, span: Span): boolean =>
        !agent ||
        agent.id === PLAYGROUND.id ||
        holdersOf(sourceId, span).some(({ id }) => id === agent.id)
      const sources = (source ? [source] : deps.sources.ever()).filter(({ id }) =>
        wasHeld(id, { since, until }),
      )

      const firstAdded = db
        .prepare<[string | null], Instant | null>(
          'SELECT min(created_at) FROM sources WHERE id = coalesce(?, id)',
        )
        .pluck()
        .get(source?.id ?? null)
      const known = partOnRecord({ since: Math.max(since, firstAdded ?? Infinity), until }, now)
      const isKnown = known.since <= known.until && known.since < until
      const downtime = isKnown ? readDowntime(db, known, now) : []
      const outages = isKnown
        ? await readOutages(db, sources, stateReader(deps, known, downtime, now), now)
        : []
      const changes = await catalogChanges(deps, sources, { since, until })
      return {
        ...period,
        on_record: isKnown
          ? { since: timestamp(known.since), until: timestamp(known.until) }
          : null,
        restore_gaps: isKnown ? readRestoreGaps(db, known).map(timed) : [],
        dropped: isKnown ? sources.flatMap((one) => droppedSince(db, one, known.since)) : [],
        outages: outages.filter((outage) =>
          wasHeld(outage.source_id, {
            since: Date.parse(outage.since),
            until: Date.parse(outage.until),
          }),
        ),
        downtime: downtime.map(timed).reverse(),
        catalog_changes: changes.filter(({ source_id, at }) =>
          wasHeld(source_id, { since: Date.parse(at), until: Date.parse(at) + 1 }),
        ),
        failures: groups.flatMap(({ key, calls }) =>
          REASONS.filter((reason) => reason === key).map((reason) => ({
            reason,
            name: REASON[reason].label,
            count: calls,
          })),
        ),
        safety_blocks: (await invoke('analytics.safetyBlocks', { ...period, ...filter })).count,
        unreviewed_unknowns: (await invoke('calls.unknown', { ...filter, limit: 1 })).total,
      }
    },
  }
}
