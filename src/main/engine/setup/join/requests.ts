import { once } from 'node:events'
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http'
import { addAbortSignal } from 'node:stream'
import { z } from 'zod'
import { JSON_TYPE } from '../../../../mcp/headers.ts'
import { objectOf, parseObject } from '../../../../mcp/json.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { MIB } from '../../../../shared/limits.ts'
import type { Invite } from '../../../../shared/team/invite.ts'
import { membership, TRADE_PATH, tradeReply } from '../../../../shared/team/trade.ts'
import { ANSWER_MS, causeOf, connectPinned, type Pin } from './pinned.ts'

const LONGEST_REPLY = 4 * MIB

/** These go into a client's config, where text such as `${env:KEY}` would be filled in and sent. */
const word = z.string().regex(/^\w[\w-]*$/)
const named = membership.shape.agent.extend({ id: word })
const standing = membership.extend({ agent: named, sources: z.array(named) })
const traded = tradeReply.extend({ ...standing.shape, token: word })

/** An Agent at a team's engine, with all that its entries need. */
export type Membership = Pin & z.output<typeof traded>

interface Reply {
  status: number
  value: unknown
}

/** Throws a `ToolwatchError` only if nothing was sent. */
async function exchange(pin: Pin, headers: OutgoingHttpHeaders, body?: string): Promise<Reply> {
  const socket = await connectPinned(pin)
  try {
    const signal = AbortSignal.timeout(ANSWER_MS)
    const asking = request({
      createConnection: () => socket,
      method: body === undefined ? 'GET' : 'POST',
      path: TRADE_PATH,
      headers: { ...headers, host: new URL(pin.url).host },
    })
    asking.on('error', () => {}).end(body)
    const [response] = (await once(asking, 'response', { signal })) as [IncomingMessage]
    let text = ''
    for await (const piece of addAbortSignal(signal, response).setEncoding('utf8')) {
      text += piece
      if (text.length > LONGEST_REPLY) throw new Error('Its answer is too long.')
    }
    return { status: response.statusCode ?? 0, value: parseObject(text) }
  } finally {
    socket.destroy()
  }
}

function noAnswer(
  { url }: Pin,
  advice?: { unsent: string; sent: string },
): (error: unknown) => never {
  return (error) => {
    const isUnsent = error instanceof ToolwatchError
    const sentences = isUnsent
      ? [error.message, advice?.unsent]
      : [`The team’s Toolwatch at ${url} gave no answer.`, causeOf(error), advice?.sent]
    const message = sentences.join(' ').trimEnd()
    throw new ToolwatchError(isUnsent ? error.code : 'unavailable', message, { cause: error })
  }
}

function read<Shape extends z.ZodType>(pin: Pin, reply: Reply, shape: Shape): z.output<Shape> {
  const { data } = shape.safeParse(reply.value)
  if (reply.status === 200 && data !== undefined) return data
  const { message } = objectOf(objectOf(reply.value).error)
  throw new ToolwatchError(
    reply.status === 401 ? 'unauthorized' : 'unavailable',
    typeof message === 'string'
      ? message
      : `The answer from ${pin.url} (HTTP ${reply.status}) is not one that this version of Toolwatch can read.`,
  )
}

/** Spends the invite. */
export async function trade({ code, ...pin }: Invite): Promise<Membership> {
  const reply = await exchange(pin, { 'content-type': JSON_TYPE }, JSON.stringify({ code })).catch(
    noAnswer(pin, {
      unsent: 'This invite has not been used.',
      sent: 'Try again. If the invite then counts as used, ask for a new one.',
    }),
  )
  return { ...pin, ...read(pin, reply, traded) }
}

/** What the token's Agent has now. Undefined if the token is refused. */
export async function membershipOf(pin: Pin, token: string): Promise<Membership | undefined> {
  const reply = await exchange(pin, { authorization: `Bearer ${token}` }).catch(noAnswer(pin))
  return reply.status === 401 ? undefined : { ...pin, token, ...read(pin, reply, standing) }
}
