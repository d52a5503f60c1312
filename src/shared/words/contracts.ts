import type { CheckSummary } from '../contract/checks.ts'
import type { Tool } from '../contract/tools.ts'
import type { ContractName } from '../domain.ts'
import { CONTRACTS, LIMITS } from '../limits.ts'
import { counted, listed } from '../text.ts'
import { MINUTE, SECOND } from '../time.ts'

export const USE_EXTENDED = 'Use the extended contract'

/** What limits a silent Call while the Connection's own timeout is not set. */
export function defaultTimeout(contract: ContractName): string {
  const { callIdleMs } = CONTRACTS[contract]
  if (callIdleMs < Infinity) return `${callIdleMs / SECOND} s`
  return `as long as the client waits, up to ${LIMITS.callTotalMs / MINUTE} minutes`
}

/** What a server offers and the strict contract keeps from clients, as a sentence. */
export function heldBackByStrict(
  { server }: CheckSummary,
  tools: Pick<Tool, 'reasons'>[],
): string | undefined {
  const needTasks = tools.filter(({ reasons }) => reasons.includes('requires_tasks')).length
  const parts = [
    server?.has_prompts && 'prompts',
    server?.has_resources && 'resources',
    server?.has_instructions && 'instructions',
    needTasks > 0 && `${counted(needTasks, 'Tool')} that can only run as an MCP task`,
  ].filter((part) => typeof part === 'string')
  if (parts.length === 0) return undefined
  return `The strict contract holds back this server’s ${listed(parts)}.`
}
