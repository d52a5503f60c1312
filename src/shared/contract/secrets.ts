import { z } from 'zod'
import { operation, reference } from './operation.ts'

const storedSecret = z.object({
  /** As in its placeholder. */
  name: z.string(),
  /** Where it stands in the target, in words. */
  place: z.string(),
  /** `file`: in the data folder, for want of a keychain. `locked`: the keychain would not say. */
  state: z.enum(['keychain', 'file', 'missing', 'locked']),
})
export type StoredSecret = z.output<typeof storedSecret>

export const secretsContract = {
  /** Whether each secret of a Connection is there. It never gives a value. */
  'secrets.list': operation(
    z.object({ source: reference }),
    z.object({ secrets: z.array(storedSecret) }),
  ),
}
