import { z } from 'zod'

/** On the team port, a POST of JSON here trades an invite's code for its Agent's new token. */
export const TRADE_PATH = '/join'

export const tradeRequest = z.object({ code: z.string() })

const named = z.object({ id: z.string(), name: z.string() })

/** What a GET of the same path gives for a valid `Authorization: Bearer TOKEN`. */
export const membership = z.object({
  agent: named,
  /** Those that the Agent has now. Each has an endpoint at `/mcp/ID`. */
  sources: z.array(named),
})
export type Membership = z.output<typeof membership>

/** With status 200. Any other status has `{error: {code, message}}`, written for the member. */
export const tradeReply = membership.extend({ token: z.string() })
export type TradeReply = z.output<typeof tradeReply>
