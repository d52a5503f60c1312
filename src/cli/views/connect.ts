import type { Client, ClientServer, ConnectPlan } from '../../shared/contract/clients.ts'
import type { JoinedClient } from '../../shared/contract/join.ts'
import {
  CLIENT_FAULTS,
  clientStateLabel,
  fateOf,
  STALE_RULES,
  unassignedSentence,
} from '../../shared/words/clients.ts'
import { joinedLabel } from '../../shared/words/join.ts'
import { table } from '../table.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { teamFaultView } from './join.ts'

function serverView(server: ClientServer, combined: boolean): Text {
  const { name, where, stays_because: cause, notes, tools } = server
  const width = tools.reduce((widest, tool) => Math.max(widest, tool.old_name.length), 0)
  return lines(
    line(
      paint('strong', name),
      where === null ? '' : paint('faint', ` in ${where}`),
      '  ',
      paint(server.assigned ? 'good' : 'warn', fateOf(server, combined)),
    ),
    ...[cause ?? [], notes].flat().map((sentence) => `  ${sentence}`),
    ...tools.map(
      (tool) => `  ${tool.old_name.padEnd(width)}  →  ${tool.new_name ?? 'not offered'}`,
    ),
  )
}

/** What becomes of each server, and of the client's rules. */
export function effectsView({ servers, combined, unassigned, rules }: ConnectPlan): Text {
  return lines(
    ...servers.map((server) => serverView(server, combined)),
    servers.length > 0 && '',
    ...[...Map.groupBy(rules, ({ effect }) => effect)].map(([effect, some]) =>
      lines(
        paint('warn', `${STALE_RULES[effect]}:`),
        ...some.map(({ rule, file }) => line(`  ${rule}`, paint('faint', `  in ${file}`))),
        '',
      ),
    ),
    unassigned.length > 0 && paint('warn', `${unassignedSentence(unassigned)}\n`),
  )
}

export function planView(plan: ConnectPlan): Text {
  const heading = plan.combined
    ? `This entry goes into ${plan.file}:`
    : `In ${plan.file}, these entries get a new way to their servers, and keep their other settings:`
  return lines(plan.snippet !== '' && lines(heading, '', plan.snippet), effectsView(plan))
}

function stateCell({ id, found, set_up: setUp }: Client, joined: JoinedClient[]): Text {
  const states = joined
    .filter(({ client }) => client === id)
    .map((one) => paint(one.fault ? 'warn' : 'good', `${joinedLabel(one)} (${one.url})`))
  if (setUp) {
    const working = setUp.last_request_at === null ? 'strong' : 'good'
    states.unshift(paint(setUp.fault ? 'warn' : working, clientStateLabel(setUp)))
  }
  if (states.length === 0) return paint('faint', found ? 'Not set up' : 'Not found')
  return line(...states.flatMap((state, at) => (at === 0 ? [state] : ['; ', state])))
}

function faultView({ id, name, set_up: setUp }: Client): Text | false {
  if (!setUp?.fault) return false
  const form = [setUp.http && ' --http', setUp.combined && ' --combined']
  const again = `Set it up again: toolwatch connect ${id}${form.filter(Boolean).join('')}`
  return lines(
    '',
    line(paint('warn', `! ${name}: `), setUp.fault.message),
    `  Next step: ${CLIENT_FAULTS[setUp.fault.code].fixFirst ?? again}`,
  )
}

export function clientsView(clients: Client[], joined: JoinedClient[]): Text {
  return lines(
    table(clients, [
      { title: 'Client', cell: ({ id }) => id },
      { title: 'State', cell: (client) => stateCell(client, joined) },
      { title: 'File', cell: ({ file }) => file },
    ]),
    ...clients.map(faultView),
    ...joined.map(teamFaultView),
  )
}
