import type { applyContract } from '../../../../shared/contract/apply.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { ApplyDeps } from './deps.ts'

export function applyOperations(deps: ApplyDeps): Handlers<typeof applyContract> {
  return {
    'apply.preview': async (input) => (await import('./apply.ts')).preview(deps, input),
    'apply.run': async (input) => (await import('./apply.ts')).apply(deps, input),
  }
}
