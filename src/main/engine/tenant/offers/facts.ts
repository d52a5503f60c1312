import { type Instant, PLAYGROUND, type Reason } from '../../../../shared/domain.ts'
import { obstacleTo } from '../../../../shared/tool-states.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { Approvals } from '../catalog/approvals.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { isFresh } from '../sources/freshness.ts'
import type { SourceRecord } from '../sources/source.ts'
import { ADMISSION, type AdmissionFacts, type AdmissionStep } from './admission.ts'
import type { Route } from './offers.ts'

export function holds(agent: Pick<AgentRecord, 'id' | 'sourceIds'>, sourceId: string): boolean {
  return agent.id === PLAYGROUND.id || agent.sourceIds.has(sourceId)
}

/**
 * The facts for a Call with no arguments, no pause and no rule. The records are the ones in memory, or
 * ones rebuilt from history for a past `now`. `asItself` is for a Call at the Source's own endpoint.
 */
export function factsOf(
  approvals: Pick<Approvals, 'isAwaiting'>,
  agent: Pick<AgentRecord, 'id' | 'sourceIds' | 'switchedOff'>,
  route: Route | undefined,
  tool: CatalogEntry | undefined,
  now: Instant,
  asItself = false,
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
    compatible: tool !== undefined && !obstacleTo(tool, asItself),
    argumentCount: 0,
    carriesSecret: false,
    paused: false,
    rules: [],
    overLimit: false,
    refusedAnswer: undefined,
  }
}

const OF_THE_SOURCE: Reason[] = [
  'not_assigned',
  'source_deleted',
  'source_disabled',
  'calls_blocked',
]
const SOURCE_STEPS = ADMISSION.filter(({ reason }) => OF_THE_SOURCE.includes(reason))
const NO_REVIEW = { isAwaiting: (): boolean => false }

/** For a request that names no Tool: the first step about the Source itself that fails. */
export function sourceRefusal(
  agent: Pick<AgentRecord, 'id' | 'sourceIds' | 'switchedOff'>,
  source: SourceRecord,
): AdmissionStep | undefined {
  const facts = factsOf(NO_REVIEW, agent, { source, nativeName: '' }, undefined, 0)
  return SOURCE_STEPS.find(({ passes }) => !passes(facts))
}

/** A Check is worth waiting for only if what it finds could get the Call admitted. */
export function isWorthRenewing(facts: AdmissionFacts): boolean {
  const { fresh, assigned, switchedOn, sourceExists, enabled, callsAllowed } = facts
  return !fresh && assigned && switchedOn && sourceExists && enabled && callsAllowed
}
