import type { Instant } from '../../../shared/domain.ts'
import type { Route } from '../agents/offers.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { isFresh } from '../checks/freshness.ts'
import type { Core } from '../core.ts'
import type { AdmissionFacts } from './admission.ts'

/** The facts as they stand, read from memory, for a Call with no arguments and no pause. */
export function presentFacts(
  { agents, approvals }: Core,
  agent: AgentRecord,
  route: Route | undefined,
  tool: CatalogEntry | undefined,
  now: Instant,
): AdmissionFacts {
  const source = route?.source
  return {
    known: route !== undefined,
    assigned: source !== undefined && agents.holds(agent, source.id),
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
