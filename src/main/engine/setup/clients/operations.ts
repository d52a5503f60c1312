import type { clientsContract } from '../../../../shared/contract/clients.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { placeVariables } from '../../../../shared/place-variables.ts'
import type { Log } from '../../base/log.ts'
import { turns } from '../../base/pacing.ts'
import type { ConnectDeps } from './connect/deps.ts'
import { adoptSetups, noteChoice } from './connect/setups.ts'
import type { ImportDeps } from './import/deps.ts'
import { machineOf, type Machine } from './known/machine.ts'

type ClientOperationsDeps = ImportDeps & ConnectDeps & { log: Log }

/** Keeps what import and connect remember in step with what the user does elsewhere. */
function followChanges(deps: ClientOperationsDeps): void {
  // A file that cannot be written stops neither the engine nor an assignment. Connect reports it.
  function tryTo(write: () => void): void {
    try {
      write()
    } catch (error) {
      deps.log.error({ err: error }, 'The set-ups of clients were not recorded')
    }
  }
  tryTo(() => adoptSetups(deps.home, deps.db))
  deps.agents.chosen.on(({ agent, sourceIds, assigned }) =>
    tryTo(() => noteChoice(deps, agent.id, sourceIds, assigned)),
  )
  // A Connection added under a deleted one's name gets its id, but may be any other server.
  deps.sources.saving.on(({ source, before, after }) => {
    if (before.status === 'live' || after.status !== 'live') return
    deps.db.prepare("UPDATE imported_entries SET source_id = '' WHERE source_id = ?").run(source.id)
  })
}

/** The operations are loaded on first use: neither start-up nor the gateway needs the parsers. */
export function clientsOperations(deps: ClientOperationsDeps): Handlers<typeof clientsContract> {
  followChanges(deps)
  // A change reads, decides and then writes, so two at once would both act.
  const inTurn = turns()

  /** An app that was started from a dock lacks the variables that the user's clients see. */
  async function machine(places?: Record<string, string>): Promise<Machine> {
    return machineOf(
      places ?? { ...placeVariables(await deps.shellEnv()), ...placeVariables(deps.env) },
    )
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
      const { describePlan, planConnect } = await import('./connect/plan.ts')
      return describePlan(await planConnect(deps, await machine(request.places), request))
    },
    'clients.connect': (request) =>
      inTurn(async () => {
        const { connect } = await import('./connect/connect.ts')
        return connect(deps, await machine(request.places), request)
      }),
    'clients.undo': ({ client }) =>
      inTurn(async () => (await import('./connect/undo.ts')).undo(deps, client)),
  }
}
