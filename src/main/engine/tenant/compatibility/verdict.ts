import type { Finding, ReasonDetail } from '../../../../shared/contract/tools.ts'
import type { ContractName } from '../../../../shared/domain.ts'

/** Raise this when the rules change, so that the next Check judges stored catalogs again. */
export const JUDGING_EDITION = 2

/** All that a Tool's verdict depends on besides its definition. */
export interface JudgingContext {
  contract: ContractName
  transport: 'http' | 'stdio'
  protocolVersion: string
}

/** A Tool is compatible when it has no reasons. */
export interface Verdict {
  reasons: readonly ReasonDetail[]
  warnings: readonly Finding[]
}

/** A verdict, with the contract that its Source is under now. */
export interface SourcedVerdict extends Verdict {
  source: { options: { contract: ContractName } }
}

export const BROKEN_OUTPUT_SCHEMA = 'invalid_output_schema'
export const READ_AS_ABSENT = 'read_as_absent'

export function warnsOf({ warnings }: Verdict, code: string): boolean {
  return warnings.some((warning) => warning.code === code)
}

export interface JudgedTool extends Verdict {
  /** Unique in its catalog. */
  name: string
  json: string
  description: string | undefined
}
