import type { clientsContract } from '../../../shared/contract/clients.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'
import { machineOf } from './machine.ts'

/** The parsers are loaded on first use: neither start-up nor the gateway needs them. */
export function clientsOperations(_core: Core): Handlers<typeof clientsContract> {
  const machine = machineOf(process.env)
  return {
    'clients.parse': async ({ text }) =>
      (await import('./parse.ts')).parsePasted(text, machine.home),
  }
}
