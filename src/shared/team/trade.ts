import { z } from 'zod'

/** On the team port, a POST of JSON here trades an invite's code for its Agent's new token. */
export const TRADE_PATH = '/join'

export const tradeRequest = z.object({ code: z.string() })

const named = z.object({ id: z.string(), name: z.string() })

/** With status 200. Any other status has `{error: {code, message}}`, written for the member. */
export const tradeReply = z.object({
  token: z.string(),
  agent: named,
  /** Those that the Agent has now, by name. Each has an endpoint at `/mcp/ID`. */
  sources: z.array(named),
})
export type TradeReply = z.output<typeof tradeReply>
