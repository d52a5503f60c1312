import type { Handlers } from '../../shared/contract/index.ts'
import type { AttentionItem, systemContract } from '../../shared/contract/system.ts'
import { FRESHNESS, OUTCOME } from '../../shared/explanations.ts'
import { counted } from '../../shared/text.ts'
import { VERSION } from '../../shared/version.ts'
import { freshnessAt } from './checks/freshness.ts'
import type { Core } from './core.ts'
import { isChecked, type SourceRecord } from './sources/source.ts'
import { unreviewedUnknownCount } from './tasks/unknown-queue.ts'

function attentionFor(core: Core, source: SourceRecord): AttentionItem[] {
  const items: AttentionItem[] = []
  const add = (kind: AttentionItem['kind'], message: string, nextStep: string): void =>
    void items.push({
      kind,
      source_id: source.id,
      source_name: source.name,
      message,
      next_step: nextStep,
    })

  const failure = core.checks.lastCheck(source)?.failure
  const expired = freshnessAt(core.clock.now(), source.observed) === 'expired'
  if (failure && expired) {
    add('catalog_expired', `Its Tools are no longer offered. ${failure.message}`, failure.next_step)
  } else if (failure) add('check_failing', failure.message, failure.next_step)
  else if (expired && !core.checks.isFirstCheckDue(source)) {
    add(
      'catalog_expired',
      FRESHNESS.expired.meaning,
      'Check it now. Checks run only while Toolwatch does.',
    )
  }
  for (const { nativeName } of core.pauses.of(source)) {
    add(
      'tool_paused',
      `${nativeName} is paused after three failures in a row.`,
      'Look at its latest Calls. Restart, or a successful Check now, lifts the pause.',
    )
  }
  const awaiting = core.approvals.awaiting(source).length
  if (awaiting > 0) {
    add(
      'changes_to_review',
      `${counted(awaiting, 'new or changed Tool')} withheld until approved.`,
      'Review the changes, and approve those that you trust.',
    )
  }
  return items
}

function attention(core: Core): AttentionItem[] {
  const items = core.sources
    .all()
    .filter(isChecked)
    .flatMap((source) => attentionFor(core, source))
  const unknown = unreviewedUnknownCount(core)
  if (unknown === 0) return items
  const message = `${counted(unknown, 'Call')} ended with an unknown Outcome.`
  const { nextStep } = OUTCOME.outcome_unknown
  return [
    ...items,
    { kind: 'unknown_outcomes', source_id: null, source_name: null, message, next_step: nextStep },
  ]
}

export function systemOperations(core: Core): Handlers<typeof systemContract> {
  return {
    'system.status': () => ({
      running: core.scheduled,
      url: core.address ?? null,
      mcp_url: core.address === undefined ? null : `${core.address}/mcp`,
      tenant_id: core.tenantId,
      version: VERSION,
      data_folder: core.home,
      attention: attention(core),
      running_calls: core.calls.running,
      refused_tokens: core.agents.refusedTokens,
    }),
    'settings.get': () => core.settings.get(),
    'settings.update': (change) => core.settings.update(change),
  }
}
