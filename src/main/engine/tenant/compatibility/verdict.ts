import type { Finding, ReasonDetail } from '../../../../shared/contract/tools.ts'
import type { ContractName } from '../../../../shared/domain.ts'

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

export interface JudgedTool extends Verdict {
  /** Unique in its catalog. */
  name: string
  json: string
  description: string | undefined
}
