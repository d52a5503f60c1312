import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { Hono, type MiddlewareHandler } from 'hono'
import { isJsonObject, objectOf } from '../../mcp/json.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { KIB, LIMITS, MIB } from '../../shared/limits.ts'
import type { Engine } from '../engine/index.ts'
import type { Admin, AdminAccess } from './admin-access.ts'
import type { Disuse } from './disuse.ts'
import { isProof, PROOF_HEADER, proofOf } from './engine-record.ts'
import { bearerToken, errorReply, jsonBody, limitedTo, openStream } from './http/replies.ts'

/** A Call's arguments arrive as a JSON string, and escaping can double their size. */
const INPUT_BYTES = 2 * LIMITS.requestBytes + MIB
const UNREAD_EVENT_BYTES = 4 * MIB

export interface AdminOptions {
  engine: Engine
  access: AdminAccess
  disuse: Disuse
  /** Aborted once the engine has stopped. */
  ended: AbortSignal
  dashboardLink(): string
  /** Resolves once the engine has begun to stop, or the caller has gone. */
  handOver(when: 'now' | 'unused', abandoned: AbortSignal): Promise<void>
}

function unauthorized(message: string): never {
  throw new ToolwatchError('unauthorized', message)
}

export function adminRoutes(options: AdminOptions): Hono<{ Bindings: HttpBindings }> {
  const { engine, access, disuse, ended } = options

  function only(...admins: Admin[]): MiddlewareHandler {
    return (c, next) => {
      const holder = access.holderOf(bearerToken(c))
      if (holder && admins.includes(holder)) return next()
      return unauthorized('This token does not open /admin. For a new link, run: toolwatch open')
    }
  }

  return new Hono<{ Bindings: HttpBindings }>()
    .get('/hello/:challenge', (c) => {
      const challenge = c.req.param('challenge')
      if (!isProof(c.req.header(PROOF_HEADER), access.ownerToken, 'caller', challenge)) {
        unauthorized('This engine serves another data folder, or has been started again.')
      }
      c.header(PROOF_HEADER, proofOf(access.ownerToken, 'engine', challenge))
      return c.body(null, 204)
    })
    .post('/session', limitedTo(KIB), async (c) => {
      const body = await jsonBody(c)
      const token = isJsonObject(body) && typeof body.code === 'string' && access.redeem(body.code)
      if (token) return c.json({ token })
      return unauthorized(
        'This link has been used, or is over five minutes old. For a new one, run: toolwatch open',
      )
    })
    .post('/link', only('owner'), (c) => c.json({ result: options.dashboardLink() }))
    .post('/hand-over', only('owner'), limitedTo(KIB), async (c) => {
      const { when } = objectOf(await jsonBody(c))
      await options.handOver(when === 'unused' ? when : 'now', c.req.raw.signal)
      return c.json({ result: {} })
    })
    .use(only('owner', 'dashboard'))
    .post('/invoke/:name', limitedTo(INPUT_BYTES), async (c) => {
      const reply = await disuse.during(async () =>
        engine.dispatch(c.req.param('name'), await jsonBody(c), c.req.raw.signal),
      )
      return 'error' in reply ? errorReply(c, reply.error) : c.json(reply)
    })
    .get('/events', (c) => {
      if (ended.aborted) throw new ToolwatchError('unavailable', 'Toolwatch has stopped.')
      const stream = openStream(c.env.outgoing)
      const unsubscribe = engine.subscribe((event) => {
        // A reader that has stopped reading is dropped; it reads everything again on reconnecting.
        if (stream.writableLength > UNREAD_EVENT_BYTES) stream.destroy()
        else stream.write(`data: ${JSON.stringify(event)}\n\n`)
      })
      const end = (): void => void stream.destroy()
      ended.addEventListener('abort', end)
      stream.on('close', () => {
        unsubscribe()
        ended.removeEventListener('abort', end)
      })
      return RESPONSE_ALREADY_SENT
    })
}
