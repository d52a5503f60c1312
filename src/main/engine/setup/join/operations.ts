import type { Handlers } from '../../../../shared/contract/index.ts'
import type { joinContract } from '../../../../shared/contract/join.ts'
import { type MachineDeps, usersMachine } from '../clients/known/machine.ts'
import type { Member } from './client-files.ts'

/** None of these needs the store, so the command line runs them with no engine. */
export function joinOperations(
  deps: MachineDeps & { home: string },
): Handlers<typeof joinContract> {
  const member = async (): Promise<Member> => ({
    machine: await usersMachine(deps),
    home: deps.home,
  })
  return {
    'join.trade': async (input) => (await import('./join.ts')).join(await member(), input),
    'join.list': async () => ({
      joined: await (await import('./standing.ts')).listJoined(await member()),
    }),
    'join.update': async (input) => (await import('./join.ts')).update(await member(), input),
    'join.undo': async (input) => (await import('./join.ts')).undo(await member(), input),
  }
}
