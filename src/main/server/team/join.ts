import type { HttpBindings } from '@hono/node-server'
import { Hono } from 'hono'
import { ToolwatchError } from '../../../shared/errors.ts'
import { KIB } from '../../../shared/limits.ts'
import { type Membership, type TradeReply, tradeRequest } from '../../../shared/team/trade.ts'
import type { Engine } from '../../engine/index.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import type { EngineServices } from '../../engine/wiring.ts'
import { bearerToken, jsonBody, limitedTo } from '../http/replies.ts'

const NO_INVITE =
  'This invite has been used, is over a day old, or was withdrawn. Ask the team’s admin for a new one.'
const NO_TOKEN = 'Toolwatch refused this token. It may have been rotated, or its Agent removed.'

export function joinRoutes({ services }: Engine): Hono<{ Bindings: HttpBindings }> {
  function serving(): EngineServices {
    if (services().calls.accepting) return services()
    throw new ToolwatchError(
      'unavailable',
      'Toolwatch is stopping or restoring a backup. Nothing was changed. Try again in a moment.',
    )
  }

  function refuse(message: string): never {
    services().agents.refuseToken()
    throw new ToolwatchError('unauthorized', message)
  }

  function membershipOf(agent: AgentRecord): Membership {
    const sources = services().offers.sourcesOf(agent)
    return {
      agent: { id: agent.id, name: agent.name },
      sources: sources.map(({ id, name }) => ({ id, name })),
    }
  }

  return new Hono<{ Bindings: HttpBindings }>()
    .get('/', (c) =>
      c.json(membershipOf(serving().agents.byToken(bearerToken(c)) ?? refuse(NO_TOKEN))),
    )
    .post('/', limitedTo(KIB), async (c) => {
      const { data } = tradeRequest.safeParse(await jsonBody(c))
      if (!data) throw new ToolwatchError('invalid_input', 'Send an invite’s code as {"code": …}.')
      const { invites, log } = serving()
      const { agent, token } = invites.trade(data.code) ?? refuse(NO_INVITE)
      log.info({ agent: agent.id, from: c.env.incoming.socket.remoteAddress }, 'A member joined')
      c.header('Cache-Control', 'no-store')
      return c.json({ token, ...membershipOf(agent) } satisfies TradeReply)
    })
}
