import { z } from 'zod'
import { operation, reference, time } from './operation.ts'

const kind = z.enum(['read', 'write', 'host'])

const refusal = z.object({
  kind,
  /** The path, or the host and port, that the command asked for. It chose this text. */
  subject: z.string(),
  /** The grant that would allow it. Null where none can, or the least one is the home folder. */
  grant: z.string().nullable(),
})
export type Refusal = z.output<typeof refusal>

const refusals = z.object({ refusals: z.array(refusal.extend({ at: time })) })

export const sandboxContract = {
  /** What a Source's sandbox has refused and would still refuse, in the order that it first did. */
  'sandbox.refusals': operation(z.object({ source: reference }), refusals),
  /** Adds the grant of one refusal, which ends the Source's processes, and Checks it. */
  'sandbox.allow': operation(z.object({ source: reference, kind, grant: z.string() }), refusals),
  /** Forgets the refusals so far. */
  'sandbox.dismiss': operation(z.object({ source: reference }), refusals),
}
