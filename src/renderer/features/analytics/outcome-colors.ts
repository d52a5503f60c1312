import type { CountedOutcome } from '../../../shared/domain.ts'

export const OUTCOME_COLORS: Record<CountedOutcome, string> = {
  succeeded: 'var(--mark-green)',
  failed: 'var(--mark-red)',
  outcome_unknown: 'light-dark(#ef8a2f, #f0954a)',
  blocked: 'light-dark(#dfb927, #d9bd45)',
  denied: 'light-dark(#8f63d8, #a583e6)',
  unsupported: 'light-dark(#3d9bd1, #55a9db)',
  cancelled_before_send: 'light-dark(#b4b8c0, #9297a2)',
  other: 'light-dark(#6b707b, #5d626c)',
}
