import type { SourceOptions } from '../../../../shared/contract/sources.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import type { ContractName, SourceKind } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { Observation } from './freshness.ts'

export type SourceStatus = 'live' | 'deleted' | 'forgotten'

/** What the user decides about a Source. */
export interface SourceSettings {
  name: string
  status: SourceStatus
  options: SourceOptions
  /** In its stored form, without secrets. Null for a Tool Host and once deleted. */
  target: Target | null
  tokenHash: string | null
}

/** What the last successful Check found. */
export interface ObservedCatalog extends Observation {
  versionId: number
  hash: string
  compatibleCount: number
  fingerprint: string
}

/** There is one object per Source for the engine's life, so it can be compared and used as a key. */
export interface SourceRecord extends SourceSettings {
  readonly id: string
  readonly kind: SourceKind
  observed: ObservedCatalog | undefined
}

export function isChecked(source: SourceSettings): boolean {
  return source.status === 'live' && source.options.enabled
}

export function defaultContract(target: Target | null): ContractName {
  return target?.type === 'stdio' ? 'extended' : 'strict'
}

export function defaultOptions(target: Target | null): SourceOptions {
  return {
    contract: defaultContract(target),
    enabled: true,
    calls_allowed: true,
    timeout_seconds: LIMITS.callIdleMs / SECOND,
    review_changes: false,
    keep_payloads: true,
    muted: false,
  }
}
