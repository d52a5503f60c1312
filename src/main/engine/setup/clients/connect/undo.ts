import { existsSync, rmSync } from 'node:fs'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { Output } from '../../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { replaceFile } from '../../text-files.ts'
import { CLIENTS, OWN_ENTRY } from '../known/clients.ts'
import { valueAt } from '../read/config-text.ts'
import { parseFile } from '../read/entries.ts'
import type { Cut } from '../write/editor.ts'
import { liveAgent, release } from './client-agent.ts'
import { readOriginal, shapeOf } from './client-file.ts'
import { dropCuts, readCuts } from './cuts.ts'
import type { ConnectDeps } from './deps.ts'
import { readSetups, recordSetup, type FileEdit } from './setups.ts'

/** Each way in which the file, now `text`, is not what it was before the set-up. */
function shortfalls(
  client: ClientId,
  edit: FileEdit,
  cuts: Cut[] | undefined,
  { text, restored }: { text: string; restored: string[] },
): string[] {
  const rewritten = new Set(cuts?.map(({ name }) => name)).difference(new Set(restored))
  const servers = valueAt(parseFile(edit.file, text), [shapeOf(client, edit.file).root])
  const gone = edit.takenOut.filter((name) => valueAt(servers, [name]) === undefined)
  const isLost = (edit.lost || !cuts) && (gone.length > 0 || edit.takenOut.length === 0)
  const names = gone.length > 0 ? `: ${gone.join(', ')}` : ''
  return [
    isLost &&
      `Entries that were taken out are no longer in the keychain, and did not come back${names}. Add them to the client again.`,
    restored.includes(OWN_ENTRY) &&
      `The file already had an entry "${OWN_ENTRY}", which is back. Toolwatch has no record of servers that were taken out for that one.`,
    ...[...rewritten].map(
      (name) => `"${name}" has been added to the file again, and was left as it is now.`,
    ),
  ].filter((sentence) => sentence !== false)
}

export async function undo(deps: ConnectDeps, client: ClientId): Promise<Output<'clients.undo'>> {
  const { name } = CLIENTS[client]
  const { edit, agent: link } = readSetups(deps)[client] ?? {}
  if (!edit || !link) {
    throw new ToolwatchError(
      'not_found',
      `${name} is not connected from this data folder: nothing to undo. If its config has an entry "${OWN_ENTRY}", remove that by hand.`,
    )
  }
  const { file, scaffold } = edit
  const cuts = await readCuts(deps.keychain, edit)
  const original = readOriginal(client, file, { scaffold, cuts: cuts ?? [] })
  const { text, mark, restored } = original
  if (text === '' && (edit.madeFile || !existsSync(file))) rmSync(file, { force: true })
  else replaceFile(file, mark + text)

  const left = release(deps, client, link)
  recordSetup(deps, client, left && { agent: left })
  deps.events.changed('agents')
  await dropCuts(deps.keychain, edit.kept)
  return {
    client,
    client_name: name,
    file,
    restored,
    kept_agent: liveAgent(deps, left?.id)?.name ?? null,
    problems: shortfalls(client, edit, cuts, original),
  }
}
