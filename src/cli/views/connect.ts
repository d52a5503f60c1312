import type { ClientServer, ConnectPlan } from '../../shared/contract/clients.ts'
import { fateOf } from '../../shared/words/server-fate.ts'
import { line, lines, paint, type Text } from '../text.ts'

function serverView(server: ClientServer): Text {
  const width = server.tools.reduce((widest, tool) => Math.max(widest, tool.old_name.length), 0)
  return lines(
    line(paint('strong', server.name), '  ', paint('faint', fateOf(server))),
    ...server.tools.map(
      (tool) => `  ${tool.old_name.padEnd(width)}  →  ${tool.new_name ?? 'not offered'}`,
    ),
    '',
  )
}

export function planView({ file, snippet, servers }: ConnectPlan): Text {
  return lines(`This entry goes into ${file}:`, '', snippet, ...servers.map(serverView))
}
