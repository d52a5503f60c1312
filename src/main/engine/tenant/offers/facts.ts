import { type Instant, PLAYGROUND } from '../../../../shared/domain.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { Approvals } from '../catalog/approvals.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { isFresh } from '../sources/freshness.ts'
import type { AdmissionFacts } from './admission.ts'
import type { Route } from './offers.ts'

export function holds(agent: Pick<AgentRecord, 'id' | 'sourceIds'>, sourceId: string): boolean {
  return agent.id === PLAYGROUND.id || agent.sourceIds.has(sourceId)
}

/**
 * The facts for a Call with no arguments and no pause. The records are the ones in memory, or
 * ones rebuilt from history for a past `now`.
 */
export function factsOf(
  approvals: Pick<Approvals, 'isAwaiting'>,
  agent: Pick<AgentRecord, 'id' | 'sourceIds' | 'switchedOff'>,
  route: Route | undefined,
  tool: CatalogEntry | undefined,
  now: Instant,
): AdmissionFacts {
  const source = route?.source
  return {
    known: route !== undefined,
    assigned: source !== undefined && holds(agent, source.id),
    switchedOn: !route || !agent.switchedOff.get(route.source.id)?.has(route.nativeName),
    sourceExists: source?.status === 'live',
    inCatalog: tool !== undefined,
    enabled: source?.options.enabled === true,
    callsAllowed: source?.options.calls_allowed === true,
    fresh: isFresh(now, source?.observed),
    approved: !tool || !approvals.isAwaiting(tool),
    compatible: tool?.reasons.length === 0,
    argumentCount: 0,
    carriesSecret: false,
    paused: false,
  }
}

/** A Check is worth waiting for only if what it finds could get the Call admitted. */
export function isWorthRenewing(facts: AdmissionFacts): boolean {
  const { fresh, assigned, switchedOn, sourceExists, enabled, callsAllowed } = facts
  return !fresh && assigned && switchedOn && sourceExists && enabled && callsAllowed
}
