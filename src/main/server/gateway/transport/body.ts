import type { IncomingMessage } from 'node:http'
import { nestsDeeperThan } from '../../../../mcp/json.ts'
import { readMessages, type RpcMessage } from '../../../../mcp/messages.ts'
import { KIB, LIMITS } from '../../../../shared/limits.ts'
import type { Release } from './byte-budget.ts'
import { costOf, type Footprint, REQUEST_OVERHEAD_BYTES } from './footprint.ts'
import { type HttpRefusal, REFUSAL } from './refusals.ts'

export interface PostBody {
  messages: RpcMessage[]
  isBatch: boolean
}

export type Reading = PostBody | HttpRefusal

/** A body this short is read even when its Agent has no room, since it may be a cancellation. */
const ALWAYS_READ_BYTES = KIB
/** What Node has read ahead of a request that is held back. */
const READ_AHEAD_BYTES = 192 * KIB

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Empties `chunks`, so that the bytes are not kept beside their text. */
function decode(chunks: Buffer[]): string | undefined {
  const all = chunks.splice(0)
  try {
    return utf8.decode(all.length === 1 ? all[0] : Buffer.concat(all))
  } catch {
    return undefined
  }
}

function parse(text: string): Reading {
  if (nestsDeeperThan(text, LIMITS.messageLevels)) return REFUSAL.tooDeep
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    return REFUSAL.notJson
  }
  const count = Array.isArray(value) ? value.length : 1
  if (count === 0 || count > LIMITS.batchMessages) return REFUSAL.batchSize
  return { messages: readMessages(text, value), isBatch: Array.isArray(value) }
}

/** An ordinary request never waits. Notifications pass free, since nothing is kept of them. */
function takeOrdinary(text: string, cost: number, footprint: Footprint): Reading {
  const body = parse(text)
  if ('status' in body) return body
  let requests = 0
  for (const { kind } of body.messages) if (kind === 'request') requests++
  if (requests === 0) return body
  const bytes = cost + requests * REQUEST_OVERHEAD_BYTES
  return footprint.take(footprint.budgets.ordinary, bytes) ? body : REFUSAL.overBudget
}

/** A large one waits for room before it is parsed, which is what multiplies its size. */
function takeLarge(text: string, cost: number, footprint: Footprint): Reading | Promise<Reading> {
  const { running } = footprint.budgets
  if (footprint.take(running, cost)) return parse(text)
  return footprint
    .takeInTurn(running, cost)
    .then((taken) => (taken ? parse(text) : REFUSAL.overBudget))
}

/** Parses a body or a bridge's line within the limits and the budgets. A promise if it has to wait. */
export function takeText(
  text: string,
  bytes: number,
  footprint: Footprint,
): Reading | Promise<Reading> {
  const cost = costOf(text, bytes)
  const take = cost <= footprint.budgets.limits.largeBytes ? takeOrdinary : takeLarge
  return take(text, cost, footprint)
}

/** Throws the rest away, so that the client gets to see the refusal; but not without end. */
function discard(req: IncomingMessage): void {
  let discarded = 0
  req.removeAllListeners('data').removeAllListeners('end')
  req.resume().on('data', (chunk: Buffer) => {
    if ((discarded += chunk.length) > 2 * LIMITS.requestBytes) req.destroy()
  })
}

/**
 * Reads a POST within the limits and the budgets, and gives `use` its messages or the reason to
 * refuse it. A large body is left in its socket until there is room for it.
 */
export function readBody(
  req: IncomingMessage,
  footprint: Footprint,
  use: (reading: Reading) => void,
): void {
  const { ordinary, arriving, limits } = footprint.budgets
  const most = Number(req.headers['content-length'] ?? LIMITS.requestBytes)
  const chunks: Buffer[] = []
  let length = 0
  /** A large body's place in the `arriving` budget. It gives undefined if the body was refused. */
  let turn: Promise<Release | undefined> | undefined

  function giveUp(reason: HttpRefusal): void {
    chunks.length = 0
    discard(req)
    use(reason)
  }

  async function waitToRead(): Promise<Release | undefined> {
    req.pause()
    const release = await footprint.takeInTurn(arriving, most)
    if (release) req.resume()
    else giveUp(REFUSAL.overBudget)
    return release
  }

  function finish(release?: Release): void {
    if (!turn) readAhead?.()
    const text = decode(chunks)
    if (text === undefined) return use(REFUSAL.notJson)
    function taken(reading: Reading): void {
      release?.()
      use(reading)
    }
    const reading = takeText(text, length, footprint)
    if (reading instanceof Promise) void reading.then(taken)
    else taken(reading)
  }

  if (most > LIMITS.requestBytes) return giveUp(REFUSAL.tooLarge)
  const needsRoom = most > ALWAYS_READ_BYTES
  const readAhead = needsRoom
    ? footprint.take(ordinary, Math.min(most, READ_AHEAD_BYTES))
    : undefined
  if (needsRoom && !readAhead) return giveUp(REFUSAL.overBudget)
  req.on('data', (chunk: Buffer) => {
    if ((length += chunk.length) > LIMITS.requestBytes) return giveUp(REFUSAL.tooLarge)
    chunks.push(chunk)
    if (length > limits.largeBytes) turn ??= waitToRead()
  })
  req.on('end', () => {
    // A paused body ends too, if the chunk that paused it was its last.
    if (turn) void turn.then((release) => release && finish(release))
    else finish()
  })
}
