import type { clientsContract } from '../../../shared/contract/clients.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import type { Core } from '../core.ts'
import { machineOf } from './machine.ts'

/** Everything is loaded on first use: neither start-up nor the gateway needs the parsers. */
export function clientsOperations(core: Core): Handlers<typeof clientsContract> {
  const machine = machineOf(core.env)
  let last: Promise<unknown> = Promise.resolve()

  /** Each of these reads, decides and then writes, so two at once would both act. */
  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = last.then(work)
    last = result.catch(() => undefined)
    return result
  }

  return {
    'clients.parse': async ({ text }) =>
      (await import('./parse.ts')).parsePasted(text, machine.home),
    'clients.previewImport': async (from) =>
      (await import('./import/import.ts')).runImport(core, machine, from),
    'clients.import': (input) =>
      inTurn(async () =>
        (await import('./import/import.ts')).runImport(core, machine, input, input),
      ),
    'clients.list': async () => ({
      clients: await (await import('./list.ts')).listClients(core, machine),
    }),
    async 'clients.previewConnect'(request) {
      const { describePlan, planConnect } = await import('./connect/plan.ts')
      return describePlan(await planConnect(core, machine, request))
    },
    'clients.connect': (request) =>
      inTurn(async () => (await import('./connect/connect.ts')).connect(core, machine, request)),
    'clients.undo': ({ client }) =>
      inTurn(async () => (await import('./connect/undo.ts')).undo(core, client)),
  }
}
