import { LRUCache } from 'lru-cache'
import { TYPE_WORDS } from '../../../../shared/catalog-items.ts'
import type { ChangeCounts, historyContract } from '../../../../shared/contract/history.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { timestampOrNull } from '../../../../shared/time.ts'
import { readDroppedHistory } from '../../tenant/catalog/history-size.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { impactOf, type ImpactDeps } from './impact.ts'
import { reviewDefinitions, reviewQueue, type ReviewDeps } from './review.ts'
import { shownDefinition } from './shown-definition.ts'
import {
  definitionIn,
  diffVersions,
  shownVersion,
  versionPair,
  versionsOf,
  type VersionRow,
} from './versions.ts'

interface ChangesDeps extends ReviewDeps, ImpactDeps {
  sources: Sources
}

const REMEMBERED_COUNTS = 10_000

export function changeOperations(deps: ChangesDeps): Handlers<typeof historyContract> {
  const { db, sources } = deps

  // What two versions both know never changes, and their ids are never used again.
  const counted = new LRUCache<string, ChangeCounts>({ max: REMEMBERED_COUNTS })
  async function countsOf(from: VersionRow, to: VersionRow): Promise<ChangeCounts> {
    const key = `${from.id} ${to.id}`
    const known = counted.get(key)
    if (known) return known
    const { tools: _tools, items: _items, ...counts } = await diffVersions(db, { from, to })
    counted.set(key, counts)
    return counts
  }

  return {
    async 'history.versions'({ source, limit }) {
      const { id } = sources.find(source)
      const all = versionsOf(db, id)
      const droppedBefore = readDroppedHistory(db, id).versionsBefore || null
      const versions = []
      for (const [at, version] of all.slice(0, limit).entries()) {
        const previous = all[at + 1]
        const changes = previous ? await countsOf(previous, version) : null
        versions.push({ ...shownVersion(version), changes })
      }
      return { versions, total: all.length, dropped_before: timestampOrNull(droppedBefore) }
    },

    async 'history.diff'({ source, ...wanted }) {
      const { from, to } = versionPair(db, sources.find(source), wanted)
      const diff = await diffVersions(db, { from, to })
      return { from: from ? shownVersion(from) : null, to: shownVersion(to), ...diff }
    },

    async 'history.impact'({ source: reference, ...wanted }) {
      const source = sources.find(reference)
      const { from, to } = versionPair(db, source, wanted)
      return { impact: from ? await impactOf(deps, source.id, from, to) : null }
    },

    'history.definitions'({ source, type, name, ...wanted }) {
      const { from, to } = versionPair(db, sources.find(source), wanted)
      const before = shownDefinition(type, definitionIn(db, from, { type, name }))
      const after = shownDefinition(type, definitionIn(db, to, { type, name }))
      if (before !== null || after !== null) return { before, after }
      const what = type === 'instructions' ? type : `a ${TYPE_WORDS[type].noun} named "${name}"`
      throw new ToolwatchError('not_found', `Neither version has ${what}.`)
    },

    'history.review': ({ source }) => reviewQueue(deps, sources.find(source)),

    'history.reviewDefinitions': ({ source, ...wanted }) =>
      reviewDefinitions(deps, sources.find(source), wanted),
  }
}
