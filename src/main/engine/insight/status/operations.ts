import type { Database } from 'better-sqlite3'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { AttentionItem, systemContract } from '../../../../shared/contract/system.ts'
import { FRESHNESS, OUTCOME } from '../../../../shared/explanations.ts'
import { counted } from '../../../../shared/text.ts'
import { VERSION } from '../../../../shared/version.ts'
import type { Clock } from '../../base/clock.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Troubles } from '../../base/troubles.ts'
import type { Calls } from '../../live/calls/calls.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Pauses } from '../../live/upstreams/pauses.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import { freshnessAt } from '../../tenant/sources/freshness.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { unreviewedUnknownCount } from '../recorded-calls/unknown-queue.ts'

interface StatusDeps {
  home: string
  tenantId: string
  scheduled: boolean
  address: () => string | undefined
  db: Database
  clock: Clock
  settings: SettingsStore
  troubles: Troubles
  sources: Sources
  approvals: Approvals
  agents: Agents
  pauses: Pauses
  checks: Checks
  calls: Calls
}

function attentionFor(deps: StatusDeps, source: SourceRecord): AttentionItem[] {
  const items: AttentionItem[] = []
  const add = (kind: AttentionItem['kind'], message: string, nextStep: string): void =>
    void items.push({
      kind,
      source_id: source.id,
      source_name: source.name,
      message,
      next_step: nextStep,
    })

  const failure = deps.checks.lastCheck(source)?.failure
  const expired = freshnessAt(deps.clock.now(), source.observed) === 'expired'
  if (failure && expired) {
    add('catalog_expired', `Its Tools are no longer offered. ${failure.message}`, failure.next_step)
  } else if (failure) add('check_failing', failure.message, failure.next_step)
  else if (expired && !deps.checks.isFirstCheckDue(source)) {
    add(
      'catalog_expired',
      FRESHNESS.expired.meaning,
      'Check it now. Checks run only while Toolwatch does.',
    )
  }
  for (const { nativeName } of deps.pauses.of(source)) {
    add(
      'tool_paused',
      `${nativeName} is paused after three failures in a row.`,
      'Look at its latest Calls. Restart, or a successful Check now, lifts the pause.',
    )
  }
  const awaiting = deps.approvals.awaiting(source).length
  if (awaiting > 0) {
    add(
      'changes_to_review',
      `${counted(awaiting, 'new or changed Tool')} withheld until approved.`,
      'Review the changes, and approve those that you trust.',
    )
  }
  return items
}

function attention(deps: StatusDeps): AttentionItem[] {
  const own = deps.troubles.all().map(([kind, { message, nextStep }]) => ({
    kind,
    source_id: null,
    source_name: null,
    message,
    next_step: nextStep,
  }))
  const checked = deps.sources.all().filter(isChecked)
  const items = [...own, ...checked.flatMap((source) => attentionFor(deps, source))]
  const unknown = unreviewedUnknownCount(deps.db)
  if (unknown === 0) return items
  const message = `${counted(unknown, 'Call')} ended with an unknown Outcome.`
  const { nextStep } = OUTCOME.outcome_unknown
  return [
    ...items,
    { kind: 'unknown_outcomes', source_id: null, source_name: null, message, next_step: nextStep },
  ]
}

export function systemOperations(deps: StatusDeps): Handlers<typeof systemContract> {
  return {
    'system.status': () => ({
      running: deps.scheduled,
      url: deps.address() ?? null,
      mcp_url: deps.address() === undefined ? null : `${deps.address()}/mcp`,
      tenant_id: deps.tenantId,
      version: VERSION,
      data_folder: deps.home,
      attention: attention(deps),
      running_calls: deps.calls.running,
      refused_tokens: deps.agents.refusedTokens,
    }),
    'settings.get': () => deps.settings.get(),
    'settings.update': (change) => deps.settings.update(change),
  }
}
