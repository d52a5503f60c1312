import type { SourceKind } from './domain.ts'
import { type Explanation, FRESHNESS, POLICY, REASON } from './explanations.ts'

export const TOOL_STATES = [
  'active',
  'incompatible',
  'deleted',
  'disabled',
  'blocking',
  'expired',
  'awaiting_review',
  'source_only',
] as const
export type ToolState = (typeof TOOL_STATES)[number]

export const TOOL_STATE: Record<ToolState, Explanation> = {
  active: FRESHNESS.active,
  incompatible: {
    label: REASON.incompatible.label,
    meaning: 'Its definition cannot be offered to a model.',
    nextStep: 'Have the server correct the definition.',
  },
  deleted: { ...POLICY.deleted, label: REASON.source_deleted.label },
  disabled: { ...POLICY.disabled, label: REASON.source_disabled.label },
  blocking: { ...POLICY.blocking, label: REASON.calls_blocked.label },
  expired: FRESHNESS.expired,
  awaiting_review: {
    label: REASON.awaiting_review.label,
    meaning: 'It is new or has changed, and is withheld until that is approved.',
    nextStep: 'Review the change, and approve it if you trust it.',
  },
  source_only: {
    label: 'Source endpoint only',
    meaning:
      'Its Source endpoint offers it, under its native name. The combined endpoint does not.',
    nextStep: 'To use it, connect the client to its Source endpoint.',
  },
}

/** The code of the warning on a Tool that only its server's own App may call. */
export const APP_ONLY = 'app_only'

/** Where a Tool is offered in spite of a finding: at its Source endpoint, or under that contract. */
export const EXCEPTIONS = ['source_endpoint', 'extended_contract'] as const

interface Obstacle {
  code: string
  message: string
  unless?: (typeof EXCEPTIONS)[number] | undefined
}

interface Findings {
  reasons: readonly Obstacle[]
  warnings: readonly Obstacle[]
}

/**
 * What in a Tool's definition keeps it from an endpoint. `asItself` means its Source endpoint, and
 * otherwise the combined one.
 */
export function obstacleTo(
  { reasons, warnings }: Findings,
  asItself: boolean,
): Obstacle | undefined {
  const holds = ({ unless }: Obstacle): boolean => !asItself || unless !== 'source_endpoint'
  return reasons.find(holds) ?? warnings.find((it) => it.code === APP_ONLY && holds(it))
}

/** Whether it is only the strict contract that keeps the Tool from every Agent. */
export function extendedWouldOffer(tool: Findings): boolean {
  const isLifted = (it: Obstacle | undefined): boolean => it?.unless === 'extended_contract'
  return isLifted(obstacleTo(tool, false)) && tool.reasons.every(isLifted)
}

/** The same, for a Tool's view. A Tool Host has only the one contract. */
export function needsExtended(tool: {
  source_kind: SourceKind
  reason_details: Obstacle[]
  warnings: Obstacle[]
}): boolean {
  return tool.source_kind === 'mcp' && extendedWouldOffer({ ...tool, reasons: tool.reason_details })
}
