import { createHash } from 'node:crypto'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { isJsonObject, nestsDeeperThan, parseExact } from '../../../../mcp/json.ts'
import { COMPLETE } from '../../../../mcp/results.ts'
import { CONTRACTS, LIMITS, MIB } from '../../../../shared/limits.ts'
import { counted } from '../../../../shared/text.ts'
import { mapInSlices, within } from '../../base/pacing.ts'
import {
  EXTENDED_ACCEPTS,
  Fault,
  limitFault,
  protocolFault,
  quoted,
  timeoutFault,
} from '../fault.ts'
import type { ErrorReply, Outgoing, ResultReply } from '../transport.ts'
import type { ListedTool, Listing, UpstreamOptions } from '../types.ts'
import { errorFault } from './refusals.ts'
import type { ServerSession } from './server-session.ts'

const EMPTY_CURSOR =
  'The server ends its list with an empty nextCursor, which leads to no new page.'

export function checkTimeout(): Fault {
  return timeoutFault('The server did not list its Tools', LIMITS.checkMs)
}

function paginationFault(message: string, remedy?: typeof EXTENDED_ACCEPTS): Fault {
  const next_step = 'Fix the server’s paging: its last page must leave nextCursor out.'
  return new Fault('invalid_response', { stage: 'pagination', message, next_step, ...remedy })
}

function tooManyBytes(): Fault {
  return limitFault(`The Tool definitions are over the limit of ${LIMITS.catalogBytes / MIB} MiB.`)
}

function listedTool(text: string): ListedTool {
  // Writing such a value would overflow the stack. It is far past a Tool's limits in any form.
  const tooDeep = nestsDeeperThan(text, LIMITS.messageLevels)
  if (tooDeep && text.length > LIMITS.catalogBytes) throw tooManyBytes()
  let entry: unknown
  try {
    entry = tooDeep ? JSON.parse(text) : parseExact(text)
  } catch {
    throw protocolFault('The server’s list of Tools is not valid JSON.')
  }
  const name = isJsonObject(entry) && typeof entry.name === 'string' ? entry.name : undefined
  return { name, json: tooDeep ? text : JSON.stringify(entry) }
}

function entriesOf({ value, entries }: ResultReply): string[] {
  if (
    Array.isArray(value.tools) &&
    (value.resultType ?? COMPLETE.resultType) === COMPLETE.resultType
  ) {
    return entries ?? value.tools.map((entry) => JSON.stringify(entry))
  }
  throw protocolFault('The server’s answer to tools/list has no list of Tools.')
}

/** Pages and cursors are remembered by digest: 128 of either could be gigabytes. */
function digest(texts: string[]): string {
  const hash = createHash('sha256')
  for (const text of texts) hash.update(text).update('\n')
  return hash.digest('base64')
}

/** One reading of a catalog, page by page. */
export class Pages {
  readonly #session: ServerSession
  readonly #options: UpstreamOptions
  readonly #deadline: number
  readonly #tools: ListedTool[] = []
  readonly #warnings: string[] = []
  readonly #cursors = new Set<string>()
  readonly #pages: string[] = []
  #bytes = 0

  constructor(session: ServerSession, options: UpstreamOptions, deadline: number) {
    this.#session = session
    this.#options = options
    this.#deadline = deadline
  }

  async read(): Promise<Listing> {
    let cursor = await this.#readPage(undefined)
    while (cursor !== undefined) cursor = await this.#readPage(cursor)
    const { revision, server } = this.#session.greeting
    return { protocolVersion: revision, server, tools: this.#tools, warnings: this.#warnings }
  }

  async #ask(cursor: string | undefined): Promise<[ResultReply | ErrorReply, Outgoing]> {
    const { channel, drafts } = this.#session
    const { clock } = this.#options
    const { request, reply: replying } = channel.ask(drafts.toolsPage(cursor))
    const reply = await within(clock, this.#deadline - clock.awake(), replying)
    if (!reply) {
      channel.cancel(request, 'The Check timed out.')
      throw checkTimeout()
    }
    if (reply.kind === 'fault') throw reply.fault
    return [reply, request]
  }

  /** Gives the next cursor, if there is one. */
  async #readPage(cursor: string | undefined): Promise<string | undefined> {
    const [reply, request] = await this.#ask(cursor)
    if (reply.kind === 'error') return this.#onError(reply, request, cursor)
    const entries = entriesOf(reply)
    const { nextCursor } = reply.value
    const onlyPage = cursor === undefined && nextCursor === undefined
    const page = onlyPage ? '' : digest(entries)
    const repeated = this.#pages.includes(page)
    if (repeated && cursor === '') return this.#endAtEmptyCursor()
    if (repeated && entries.length > 0) {
      throw paginationFault('The server sent the same page of Tools twice.')
    }
    this.#pages.push(page)
    await this.#keep(entries)
    return this.#next(nextCursor)
  }

  #onError(error: ErrorReply, request: Outgoing, cursor: string | undefined): undefined {
    if (cursor === '' && error.code === ERROR_CODE.invalidParams) return this.#endAtEmptyCursor()
    const fault = errorFault(request, error, this.#options)
    if (cursor !== undefined) {
      throw fault.failure.stage === 'auth'
        ? fault
        : paginationFault(`Page ${this.#pages.length + 1} failed. ${fault.message}`)
    }
    // A server with only prompts or resources has an empty catalog, not a broken one.
    if (error.code !== ERROR_CODE.methodNotFound || this.#session.greeting.hasTools) throw fault
  }

  #endAtEmptyCursor(): undefined {
    if (!CONTRACTS[this.#options.contract()].forgivesEmptyCursor) {
      throw paginationFault(EMPTY_CURSOR, EXTENDED_ACCEPTS)
    }
    this.#warnings.push(EMPTY_CURSOR)
  }

  async #keep(entries: string[]): Promise<void> {
    if (this.#tools.length + entries.length > LIMITS.catalogTools) {
      throw limitFault(`The server lists more than ${counted(LIMITS.catalogTools, 'Tool')}.`)
    }
    await mapInSlices(entries, (text) => {
      const tool = listedTool(text)
      this.#bytes += Buffer.byteLength(tool.json)
      if (this.#bytes > LIMITS.catalogBytes) throw tooManyBytes()
      this.#tools.push(tool)
    })
  }

  #next(cursor: unknown): string | undefined {
    if (cursor === undefined || cursor === null) return undefined
    if (typeof cursor !== 'string')
      throw paginationFault('The server’s nextCursor is not a string.')
    if (this.#cursors.has(digest([cursor]))) {
      const shown = quoted(cursor, this.#options.mask)
      throw paginationFault(`The server gave the cursor "${shown}" twice, so its list never ends.`)
    }
    if (this.#pages.length >= LIMITS.catalogPages) {
      throw limitFault(`The server’s list has more than ${LIMITS.catalogPages} pages.`)
    }
    this.#cursors.add(digest([cursor]))
    return cursor
  }
}
