import { z } from 'zod'
import { MIB } from '../limits.ts'
import { operation } from './operation.ts'
import { target } from './target.ts'

const pasted = z.string().max(4 * MIB, 'The text is over 4 MiB')

export const clientsContract = {
  /**
   * Reads a pasted URL, command line or config snippet, and touches no file. The targets hold
   * what was pasted, secrets included, ready for `sources.add`. An entry that cannot become a
   * Connection is left out; when none is left, the error says why.
   */
  'clients.parse': operation(
    z.object({ text: pasted }),
    z.object({
      connections: z.array(z.object({ name: z.string(), target, problems: z.array(z.string()) })),
    }),
  ),
}
