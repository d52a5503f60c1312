import { existsSync, rmSync } from 'node:fs'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { Output } from '../../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { replaceFile } from '../../text-files.ts'
import { CLIENTS } from '../known/clients.ts'
import { revoke } from './client-agent.ts'
import { readOriginal } from './client-file.ts'
import type { ConnectDeps } from './deps.ts'
import { dropCuts, readCuts, recordSetup, setupOf } from './setups.ts'

const LOST = 'The entries that were taken out are no longer in the keychain, and did not come back.'

export async function undo(deps: ConnectDeps, client: ClientId): Promise<Output<'clients.undo'>> {
  const { name } = CLIENTS[client]
  const setup = setupOf(deps, client)
  if (!setup) throw new ToolwatchError('not_found', `${name} is not connected: nothing to undo.`)
  const { file, scaffold, kept } = setup
  const cuts = await readCuts(deps, kept)
  const { text, mark, restored } = readOriginal(client, file, { scaffold, cuts: cuts ?? [] })
  if (text === '' && (setup.madeFile || !existsSync(file))) rmSync(file, { force: true })
  else replaceFile(file, mark + text)

  await revoke(deps, setup)
  recordSetup(deps, client)
  await dropCuts(deps, kept)
  const rewritten = [...new Set(cuts?.map((cut) => cut.name))].filter(
    (it) => !restored.includes(it),
  )
  const problems = cuts ? rewritten.map((it) => `"${it}" was written anew, and stays so.`) : [LOST]
  return { client, client_name: name, file, restored, problems }
}
