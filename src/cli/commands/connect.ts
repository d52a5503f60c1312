import { Argument, Option } from 'commander'
import { CLIENT_IDS, type ClientId } from '../../shared/client-ids.ts'
import type { Output } from '../../shared/contract/index.ts'
import { placeVariables } from '../../shared/place-variables.ts'
import { canBeTakenOut, undoSentences } from '../../shared/words/clients.ts'
import { canAsk, confirm } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { markUnsuccessful, note, output } from '../output.ts'
import { withProgress } from '../progress.ts'
import { lines, paint, type Text } from '../text.ts'
import { clientsView, planView } from '../views/connect.ts'

interface Flags {
  http?: true
  agent?: string
  print?: true
  undo?: true
  dryRun?: true
  yes?: true
}

const CHECKING = 'Checking the client’s servers'

async function undo(client: ClientId): Promise<void> {
  const undone = await withEngine(({ invoke }) => invoke('clients.undo', { client }))
  output(undone, () =>
    lines(...undoSentences(undone), ...undone.problems.map((problem) => paint('warn', problem))),
  )
}

async function listClients({ check }: { check?: true }): Promise<void> {
  const listed = await withEngine(({ invoke }) => invoke('clients.list', {}))
  output(listed, () => clientsView(listed.clients))
  if (check && listed.clients.some(({ set_up }) => set_up?.fault)) markUnsuccessful()
}

function connected(done: Output<'clients.connect'>): Text {
  const out = done.servers.filter(({ taken_out }) => taken_out).map(({ name }) => name)
  const twice = done.servers.filter(canBeTakenOut).map(({ name }) => name)
  return lines(
    `${done.client_name} is set up, as the Agent "${done.agent_name}". Restart it to load the change.`,
    out.length > 0 && `Taken out of it: ${out.join(', ')}.`,
    twice.length > 0 &&
      `It now lists these twice: ${twice.join(', ')}. Add --yes to take them out.`,
    `To go back: toolwatch connect ${done.client} --undo`,
  )
}

async function connect(client: ClientId, flags: Flags): Promise<void> {
  if (flags.undo) return undo(client)
  const request = {
    client,
    http: flags.http,
    agent: flags.agent,
    places: placeVariables(process.env),
  }
  const asks = canAsk() && !flags.yes && !flags.print
  let takeOut = flags.yes === true
  if (flags.dryRun || asks) {
    const plan = await withProgress(CHECKING, () =>
      withEngine(({ invoke }) => invoke('clients.previewConnect', request)),
    )
    if (flags.dryRun) return output(plan, () => lines(planView(plan), 'Nothing was changed.'))
    note(planView(plan))
    if (!(await confirm(`Connect ${plan.client_name}?`))) return note('Nothing was changed.')
    const names = plan.servers.filter(canBeTakenOut).map(({ name }) => name)
    takeOut = names.length > 0 && (await confirm(`Take ${names.join(', ')} out of the client?`))
  }
  const done = await withProgress(CHECKING, () =>
    withEngine(({ invoke }) =>
      invoke('clients.connect', { ...request, take_out: takeOut, print: flags.print }),
    ),
  )
  if (flags.print) {
    note(`Merge this into ${done.file}. It holds a new token of the Agent "${done.agent_name}".`)
  }
  output(done, () =>
    flags.print ? done.snippet.trimEnd() : lines(!asks && planView(done), connected(done)),
  )
}

export function register(program: Command): void {
  const alone = (flags: string, description: string, ...others: string[]): Option =>
    new Option(flags, description).conflicts(others)
  program
    .command('connect')
    .description('Lead an MCP client through the gateway, as an Agent of its own')
    .addArgument(new Argument('<client>', 'the client to set up').choices(CLIENT_IDS))
    .option('--http', 'use the gateway’s URL, which answers only while an engine runs')
    .option('--agent <agent>', 'use this Agent, with a new token, in place of making one')
    .option('-y, --yes', 'do not ask, and take out the originals that lose nothing')
    .addOption(alone('--dry-run', 'show the change, and make none', 'print'))
    .option('--print', 'make the Agent and print its entry, and write no file')
    .addOption(
      alone('--undo', 'put the originals back and revoke the token', 'print', 'dryRun', 'agent'),
    )
    .example('connect cursor', 'connect codex --yes', 'connect codex --undo')
    .action(connect)
  program
    .command('clients')
    .description('Show which MCP clients are connected, and what is wrong with any that is not')
    .option('--check', 'exit 1 if a client that was set up cannot reach its Agent')
    .example('clients', 'clients --check --json')
    .action(listClients)
}
