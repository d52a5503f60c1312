import { isJsonObject, type JsonObject, parseExact } from '../../../../mcp/json.ts'
import { resultKind } from '../../../../mcp/results.ts'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { CONTRACTS, type ContractTerms, MIB } from '../../../../shared/limits.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Delivery } from '../../upstream/types.ts'

export interface ToolResult {
  value: JsonObject
  /** The server's own text of `value`, with every digit. */
  json: string
}

/** How a Call ended. `detail` names the cause, and may hold secrets until it is recorded. */
export interface Ending {
  outcome: Outcome
  reason: Reason | null
  sent: boolean
  detail?: string
  /** What the server returned, whether accepted or not. */
  result?: ToolResult
  /** It was refused only because the server had dropped the MCP session, which is mended. */
  sessionRenewed?: true
}

type Rejection = Pick<Ending, 'outcome' | 'reason' | 'detail'>

/** How the detail of such a refusal starts, so that its record holds the advice too. */
export const SESSION_RENEWED =
  'The server had dropped its MCP session, so the Tool did not run. Toolwatch has opened a new one: it is safe to call again.'

const EXTENDED_WOULD = ' The extended contract would accept it.'

function unsupported(reason: Reason, detail?: string): Rejection {
  return { outcome: 'unsupported', reason, ...(detail && { detail }) }
}

function exceeds(text: string, bytes: number): boolean {
  return text.length * 3 > bytes && Buffer.byteLength(text) > bytes
}

function isBlock(block: unknown): block is JsonObject & { type: string } {
  if (!isJsonObject(block) || typeof block.type !== 'string') return false
  return block.type !== 'text' || typeof block.text === 'string'
}

function oversize(
  { json }: ToolResult,
  blocks: JsonObject[],
  limits: ContractTerms['result'],
): string | undefined {
  if (!limits) return undefined
  if (exceeds(json, limits.bytes) && exceeds(JSON.stringify(parseExact(json)), limits.bytes)) {
    return `The result is over ${limits.bytes / MIB} MiB.`
  }
  const texts = blocks.filter(({ type }) => type === 'text')
  if (texts.length > limits.textBlocks)
    return `The result has over ${limits.textBlocks} text blocks.`
  if (texts.some(({ text }) => exceeds(String(text), limits.textBlockBytes))) {
    return `A text block is over ${limits.textBlockBytes / MIB} MiB.`
  }
  return undefined
}

function rejectionOf(
  result: ToolResult,
  terms: ContractTerms,
  remedy: string,
): Rejection | undefined {
  // Servers in Go, Java and Python often write null for a member that they leave out.
  const content = result.value.content ?? []
  const isError = result.value.isError ?? false
  if (!Array.isArray(content) || !content.every(isBlock) || typeof isError !== 'boolean') {
    return {
      outcome: 'outcome_unknown',
      reason: 'invalid_response',
      detail: 'It is not a Tool result.',
    }
  }
  const tooLarge = oversize(result, content, terms.result)
  if (tooLarge) return unsupported('result_too_large', tooLarge + remedy)
  const foreign = content.find(({ type }) => !terms.blockTypes.includes(type))?.type
  if (foreign !== undefined) {
    const hint = CONTRACTS.extended.blockTypes.includes(foreign) ? remedy : ''
    return unsupported('unsupported_content', `It has a block of type "${foreign}".${hint}`)
  }
  const kind = resultKind(result.value)
  if (kind === 'input_required') return unsupported('input_required')
  if (kind === 'task') return unsupported('task_handle')
  if (kind === 'unknown') {
    const type = JSON.stringify(result.value.resultType)
    return unsupported('unsupported_content', `Its resultType is ${type}.`)
  }
  if (!isError) return undefined
  const detail = content.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).join('\n')
  return { outcome: 'failed', reason: 'tool_error', detail }
}

function refusal(
  reason: Reason,
  said: string,
  { sessionRenewed }: Pick<Ending, 'sessionRenewed'>,
): Ending {
  const ending: Ending = { outcome: 'failed', reason, sent: true, detail: said }
  return sessionRenewed
    ? { ...ending, sessionRenewed, detail: `${SESSION_RENEWED} ${said}` }
    : ending
}

/** The lower half of the Outcome table: what a Delivery means under its Source's contract. */
export function classify(
  delivery: Delivery,
  { kind, options }: Pick<SourceRecord, 'kind' | 'options'>,
): Ending {
  switch (delivery.kind) {
    case 'result': {
      // A Tool Host cannot change its contract.
      const remedy = kind === 'mcp' ? EXTENDED_WOULD : ''
      const rejection = rejectionOf(delivery, CONTRACTS[options.contract], remedy)
      return { outcome: 'succeeded', reason: null, sent: true, result: delivery, ...rejection }
    }
    case 'rpc_error':
      return refusal('protocol_error', `${delivery.message} (code ${delivery.code})`, delivery)
    case 'refused':
      return refusal('refused', delivery.detail, delivery)
    case 'lost':
      return {
        outcome: 'outcome_unknown',
        reason: delivery.reason,
        sent: true,
        detail: delivery.detail,
      }
    case 'unsent': {
      const outcome = delivery.reason === 'cancelled' ? 'cancelled_before_send' : 'failed'
      return { outcome, reason: delivery.reason, sent: false, detail: delivery.detail }
    }
  }
}

/** Whether the server's own result goes to the caller. */
export function isPassedOn({ outcome, reason }: Pick<Ending, 'outcome' | 'reason'>): boolean {
  return outcome === 'succeeded' || reason === 'tool_error'
}
