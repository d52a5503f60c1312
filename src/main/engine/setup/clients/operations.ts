import type { clientsContract } from '../../../../shared/contract/clients.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { turns } from '../../base/pacing.ts'
import type { ConnectDeps } from './connect/deps.ts'
import { followChanges, type FollowDeps } from './connect/follow.ts'
import type { ImportDeps } from './import/deps.ts'
import { machineOf, usersMachine, type Machine } from './known/machine.ts'

/** The operations are loaded on first use: neither start-up nor the gateway needs the parsers. */
export function clientsOperations(
  deps: ImportDeps & ConnectDeps & FollowDeps,
): Handlers<typeof clientsContract> {
  followChanges(deps)
  // A change reads, decides and then writes, so two at once would both act.
  const inTurn = turns()

  async function machine(places?: Record<string, string>): Promise<Machine> {
    return places ? machineOf(places) : usersMachine(deps)
  }

  return {
    'clients.parse': async ({ text }) =>
      (await import('./read/pasted.ts')).parsePasted(text, machineOf(deps.env).home),
    async 'clients.previewImport'(from) {
      const { runImport } = await import('./import/import.ts')
      return runImport(deps, await machine(from.places), from)
    },
    'clients.import': (input) =>
      inTurn(async () => {
        const { runImport } = await import('./import/import.ts')
        return runImport(deps, await machine(input.places), input, input)
      }),
    async 'clients.list'() {
      const { listClients } = await import('./connect/list.ts')
      return { clients: listClients(deps, await machine()) }
    },
    async 'clients.previewConnect'(request) {
      const { planConnect } = await import('./connect/plan.ts')
      const { describePlan } = await import('./connect/describe.ts')
      return describePlan(deps, await planConnect(deps, await machine(request.places), request))
    },
    'clients.connect': (request) =>
      inTurn(async () => {
        const { connect } = await import('./connect/connect.ts')
        return connect(deps, await machine(request.places), request)
      }),
    'clients.undo': ({ client }) =>
      inTurn(async () => (await import('./connect/undo.ts')).undo(deps, await machine(), client)),
  }
}
