import { createHash } from 'node:crypto'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import {
  isJsonObject,
  memberText,
  nestsDeeperThan,
  parseExact,
  splitArray,
} from '../../../../mcp/json.ts'
import type { Method } from '../../../../mcp/methods.ts'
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
import type { ListedTool, ListName, UpstreamOptions } from '../types.ts'
import { errorFault } from './refusals.ts'
import type { ServerSession } from './server-session.ts'

const EMPTY_CURSOR =
  'The server ends its list with an empty nextCursor, which leads to no new page.'

interface ListKind {
  method: string
  /** The member of the result that holds the entries. */
  member: string
  noun: string
}

const LISTS: Record<ListName, ListKind> = {
  tools: { method: 'tools/list', member: 'tools', noun: 'Tool' },
  prompts: { method: 'prompts/list', member: 'prompts', noun: 'prompt' },
  resources: { method: 'resources/list', member: 'resources', noun: 'resource' },
  templates: {
    method: 'resources/templates/list',
    member: 'resourceTemplates',
    noun: 'resource template',
  },
}

/** When a list must be complete, by the clock's `awake`, and how long it was given. */
export interface ListDeadline {
  at: number
  ms: number
}

export function listTimeout(name: ListName, { ms }: ListDeadline): Fault {
  return timeoutFault(`The server did not list its ${LISTS[name].noun}s`, ms)
}

function paginationFault(message: string, remedy?: typeof EXTENDED_ACCEPTS): Fault {
  const next_step = 'Fix the server’s paging: its last page must leave nextCursor out.'
  return new Fault('invalid_response', { stage: 'pagination', message, next_step, ...remedy })
}

function tooManyBytes({ noun }: ListKind): Fault {
  return limitFault(
    `The ${noun} definitions are over the limit of ${LIMITS.catalogBytes / MIB} MiB.`,
  )
}

function listedEntry(text: string, kind: ListKind): ListedTool {
  // Writing such a value would overflow the stack. It is far past a Tool's limits in any form.
  const tooDeep = nestsDeeperThan(text, LIMITS.messageLevels)
  if (tooDeep && text.length > LIMITS.catalogBytes) throw tooManyBytes(kind)
  let entry: unknown
  try {
    entry = tooDeep ? JSON.parse(text) : parseExact(text)
  } catch {
    throw protocolFault(`The server’s list of ${kind.noun}s is not valid JSON.`)
  }
  const name = isJsonObject(entry) && typeof entry.name === 'string' ? entry.name : undefined
  return { name, json: tooDeep ? text : JSON.stringify(entry) }
}

function entriesOf({ value, entries, json, text }: ResultReply, kind: ListKind): string[] {
  const { method, member, noun } = kind
  const isComplete = (value.resultType ?? COMPLETE.resultType) === COMPLETE.resultType
  if (!Array.isArray(value[member]) || !isComplete) {
    throw protocolFault(`The server’s answer to ${method} has no list of ${noun}s.`)
  }
  if (entries) return entries
  const list = memberText(json ?? memberText(text, 'result') ?? '{}', member) ?? '[]'
  // One entry more than a list may hold is enough to refuse it.
  return splitArray(list, 0, LIMITS.catalogTools + 1).elements
}

/** Pages and cursors are remembered by digest: 128 of either could be gigabytes. */
function digest(texts: string[]): string {
  const hash = createHash('sha256')
  for (const text of texts) hash.update(text).update('\n')
  return hash.digest('base64')
}

/** One reading of a list, page by page. Every list has the limits of a catalog. */
export class Pages {
  readonly warnings: string[] = []
  readonly #name: ListName
  readonly #kind: ListKind
  readonly #session: ServerSession
  readonly #options: UpstreamOptions
  readonly #deadline: ListDeadline
  readonly #entries: ListedTool[] = []
  readonly #cursors = new Set<string>()
  readonly #pages: string[] = []
  #bytes = 0

  constructor(
    name: ListName,
    session: ServerSession,
    options: UpstreamOptions,
    deadline: ListDeadline,
  ) {
    this.#name = name
    this.#kind = LISTS[name]
    this.#session = session
    this.#options = options
    this.#deadline = deadline
  }

  async read(): Promise<ListedTool[]> {
    let cursor = await this.#readPage(undefined)
    while (cursor !== undefined) cursor = await this.#readPage(cursor)
    return this.#entries
  }

  async #ask(cursor: string | undefined): Promise<[ResultReply | ErrorReply, Outgoing]> {
    const { channel, drafts } = this.#session
    const { clock } = this.#options
    const { request, reply: replying } = channel.ask(
      this.#name === 'tools'
        ? drafts.toolsPage(cursor)
        : drafts.own(this.#kind.method as Method, { cursor }),
    )
    const reply = await within(clock, this.#deadline.at - clock.awake(), replying)
    if (!reply) {
      channel.cancel(request, 'The Check timed out.')
      throw listTimeout(this.#name, this.#deadline)
    }
    if (reply.kind === 'fault') throw reply.fault
    return [reply, request]
  }

  /** Gives the next cursor, if there is one. */
  async #readPage(cursor: string | undefined): Promise<string | undefined> {
    const [reply, request] = await this.#ask(cursor)
    if (reply.kind === 'error') return this.#onError(reply, request, cursor)
    const entries = entriesOf(reply, this.#kind)
    const { nextCursor } = reply.value
    const onlyPage = cursor === undefined && nextCursor === undefined
    const page = onlyPage ? '' : digest(entries)
    const repeated = this.#pages.includes(page)
    if (repeated && cursor === '') return this.#endAtEmptyCursor()
    if (repeated && entries.length > 0) {
      throw paginationFault(`The server sent the same page of ${this.#kind.noun}s twice.`)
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
    // Many servers declare prompts or resources that they do not have, and some have no Tools.
    const owed = this.#name === 'tools' && this.#session.greeting.hasTools
    if (error.code !== ERROR_CODE.methodNotFound || owed) throw fault
  }

  #endAtEmptyCursor(): undefined {
    if (!CONTRACTS[this.#options.contract()].forgivesEmptyCursor) {
      throw paginationFault(EMPTY_CURSOR, EXTENDED_ACCEPTS)
    }
    this.warnings.push(EMPTY_CURSOR)
  }

  async #keep(entries: string[]): Promise<void> {
    if (this.#entries.length + entries.length > LIMITS.catalogTools) {
      throw limitFault(
        `The server lists more than ${counted(LIMITS.catalogTools, this.#kind.noun)}.`,
      )
    }
    await mapInSlices(entries, (text) => {
      const entry = listedEntry(text, this.#kind)
      this.#bytes += Buffer.byteLength(entry.json)
      if (this.#bytes > LIMITS.catalogBytes) throw tooManyBytes(this.#kind)
      this.#entries.push(entry)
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
