import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { isDenial, type RuleRecord } from '../rules/matching.ts'

/** All that decides whether a Call is sent, at one moment: now, or any moment on record. */
export interface AdmissionFacts {
  known: boolean
  assigned: boolean
  switchedOn: boolean
  sourceExists: boolean
  inCatalog: boolean
  enabled: boolean
  callsAllowed: boolean
  fresh: boolean
  approved: boolean
  compatible: boolean
  argumentCount: number
  carriesSecret: boolean
  paused: boolean
  /** The rules whose conditions the Call meets. */
  rules: readonly RuleRecord[]
  /** One of them is a limit that the Agent has used up. */
  overLimit: boolean
  /** How a held Call was refused. Until then, and once it is allowed, it passes. */
  refusedAnswer: 'declined' | 'not_answered' | undefined
}

export interface AdmissionStep {
  outcome: Outcome
  reason: Reason
  passes: (facts: AdmissionFacts) => boolean
}

function step(outcome: Outcome, reason: Reason, passes: AdmissionStep['passes']): AdmissionStep {
  return { outcome, reason, passes }
}

export function denyingRule({ rules }: AdmissionFacts): RuleRecord | undefined {
  return rules.find(isDenial)
}

/** In order: the first step that fails decides the Outcome. */
export const ADMISSION: readonly AdmissionStep[] = [
  step('other', 'unknown_tool', (facts) => facts.known),
  step('denied', 'not_assigned', (facts) => facts.assigned),
  step('denied', 'switched_off', (facts) => facts.switchedOn),
  step('failed', 'source_deleted', (facts) => facts.sourceExists),
  step('failed', 'tool_removed', (facts) => facts.inCatalog),
  step('blocked', 'source_disabled', (facts) => facts.enabled),
  step('blocked', 'calls_blocked', (facts) => facts.callsAllowed),
  step('blocked', 'catalog_expired', (facts) => facts.fresh),
  step('blocked', 'awaiting_review', (facts) => facts.approved),
  step('unsupported', 'incompatible', (facts) => facts.compatible),
  step(
    'unsupported',
    'too_many_arguments',
    (facts) => facts.argumentCount <= LIMITS.argumentProperties,
  ),
  step('safety_blocked', 'secret_in_arguments', (facts) => !facts.carriesSecret),
  step('denied', 'rule', (facts) => !denyingRule(facts)),
  step('blocked', 'paused', (facts) => !facts.paused),
  step('blocked', 'rate_limited', (facts) => !facts.overLimit),
  step('denied', 'declined', (facts) => facts.refusedAnswer !== 'declined'),
  step('blocked', 'not_answered', (facts) => facts.refusedAnswer !== 'not_answered'),
]

export function refusalOf(facts: AdmissionFacts): AdmissionStep | undefined {
  return ADMISSION.find(({ passes }) => !passes(facts))
}
