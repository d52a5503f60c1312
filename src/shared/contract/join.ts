import { z } from 'zod'
import { MIB } from '../limits.ts'
import { clientId } from './clients.ts'
import { nothing, operation } from './operation.ts'

const ofClient = z.object({ client: clientId, client_name: z.string() })

/** What became of one client's entries for a team. */
const writtenClient = ofClient.extend({
  file: z.string(),
  entries: z.array(z.string()),
  /** The entries of Sources that the Agent no longer has. */
  removed: z.array(z.string()),
  /** Why they could not be written. `snippet` then has them, with the token, to put in by hand. */
  problem: z.object({ message: z.string(), snippet: z.string() }).nullable(),
})
export type WrittenClient = z.output<typeof writtenClient>

const teamFault = z.object({
  code: z.enum(['moved', 'away', 'certificate_changed', 'token_replaced', 'sources_changed']),
  message: z.string(),
})
export type TeamFault = z.output<typeof teamFault>

/** The entries of one client that lead to a team with one token. */
const joinedClient = ofClient.extend({
  url: z.string(),
  entries: z.array(z.string()),
  fault: teamFault.nullable(),
})
export type JoinedClient = z.output<typeof joinedClient>

/** With no `url`: every team that the client has entries for. */
const membership = z.object({ client: clientId, url: z.string().optional() })

export const joinContract = {
  /**
   * Trades an invite for its Agent's new token, and writes the entries of `clients`. Entries of that
   * Agent in other clients get the token too. Once the invite is spent, this no longer fails.
   */
  'join.trade': operation(
    z.object({
      invite: z.string().max(MIB, 'The text is over 1 MiB'),
      clients: z.array(clientId).default([]),
      /** One entry for all of the team's servers. */
      combined: z.boolean().default(false),
    }),
    z.object({
      url: z.string(),
      token: z.string(),
      fingerprint: z.string(),
      agent_name: z.string(),
      clients: z.array(writtenClient),
    }),
  ),
  /** Reads the clients' files, and asks each team whether the entries still hold. */
  'join.list': operation(nothing, z.object({ joined: z.array(joinedClient) })),
  /** Writes the entries anew with the token that they have, for the Agent's present Sources. */
  'join.update': operation(membership, z.object({ clients: z.array(writtenClient) })),
  'join.undo': operation(membership, ofClient.extend({ removed: z.array(z.string()) })),
}
