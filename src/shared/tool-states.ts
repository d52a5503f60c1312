import { type Explanation, FRESHNESS, POLICY, REASON } from './explanations.ts'

export const TOOL_STATES = [
  'active',
  'incompatible',
  'deleted',
  'disabled',
  'blocking',
  'expired',
  'awaiting_review',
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
}
