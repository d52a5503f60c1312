import type { Finding, Tool } from './contract/tools.ts'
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

interface Findings {
  reasons: readonly Finding[]
  warnings: readonly Finding[]
}

/**
 * What in a Tool's definition keeps it from an endpoint. `asItself` means its Source endpoint, and
 * otherwise the combined one.
 */
export function obstacleTo(
  { reasons, warnings }: Findings,
  asItself: boolean,
): Finding | undefined {
  const holds = ({ unless }: Finding): boolean => !asItself || unless !== 'source_endpoint'
  return reasons.find(holds) ?? warnings.find((it) => it.code === APP_ONLY && holds(it))
}

/** Whether it is only the strict contract that keeps the Tool from every Agent. */
export function extendedWouldOffer(tool: Findings): boolean {
  const isLifted = (it: Finding | undefined): boolean => it?.unless === 'extended_contract'
  return isLifted(obstacleTo(tool, false)) && tool.reasons.every(isLifted)
}

/** The same, for a Tool's view. A Tool Host has only the one contract. */
export function needsExtended({ source_kind, reason_details, warnings }: Tool): boolean {
  return source_kind === 'mcp' && extendedWouldOffer({ reasons: reason_details, warnings })
}
