import { installation } from '../../../../installation/paths.ts'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Source } from '../../../../shared/contract/sources.ts'

const NAME = 'Example'

/** An argument that the server ignores. It identifies the Connection after a rename or a move. */
const MARK = '--toolwatch-example'

function freeName(sources: Source[]): string {
  const taken = new Set(sources.map((source) => source.source_name.toLowerCase()))
  let name = NAME
  for (let nth = 2; taken.has(name.toLowerCase()); nth++) name = `${NAME} ${nth}`
  return name
}

/** The Connection to the bundled server, added if there is none and pointed at this copy of the app. */
export async function connectExample(invoke: Invoke): Promise<Source> {
  const { run, exampleServer } = installation()
  const target = { type: 'stdio' as const, ...run(exampleServer, MARK) }
  const live = (await invoke('sources.list', {})).sources.filter((source) => !source.deleted)
  const known = live.find(
    (source) => source.target?.type === 'stdio' && source.target.args.includes(MARK),
  )
  return known
    ? invoke('sources.update', { source: known.source_id, target, enabled: true })
    : invoke('sources.add', { name: freeName(live), target })
}
