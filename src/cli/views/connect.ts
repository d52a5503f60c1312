import type { Client, ClientServer, ConnectPlan } from '../../shared/contract/clients.ts'
import {
  CLIENT_FAULTS,
  clientStateLabel,
  fateOf,
  unassignedSentence,
} from '../../shared/words/clients.ts'
import { table } from '../table.ts'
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

export function planView({ file, snippet, servers, unassigned }: ConnectPlan): Text {
  return lines(
    `This entry goes into ${file}:`,
    '',
    snippet,
    ...servers.map(serverView),
    unassigned.length > 0 && paint('warn', `${unassignedSentence(unassigned)}\n`),
  )
}

function stateCell({ found, set_up: setUp }: Client): Text {
  if (!setUp) return paint('faint', found ? 'Not set up' : 'Not found')
  const working = setUp.last_request_at === null ? 'strong' : 'good'
  return paint(setUp.fault ? 'warn' : working, clientStateLabel(setUp))
}

function faultView({ id, name, set_up: setUp }: Client): Text | false {
  if (!setUp?.fault) return false
  const again = `Set it up again: toolwatch connect ${id}${setUp.http ? ' --http' : ''}`
  return lines(
    '',
    line(paint('warn', `! ${name}: `), setUp.fault.message),
    `  Next step: ${CLIENT_FAULTS[setUp.fault.code].fixFirst ?? again}`,
  )
}

export function clientsView(clients: Client[]): Text {
  return lines(
    table(clients, [
      { title: 'Client', cell: ({ id }) => id },
      { title: 'State', cell: stateCell },
      { title: 'File', cell: ({ file }) => file },
    ]),
    ...clients.map(faultView),
  )
}
