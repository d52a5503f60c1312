import { Argument, Option } from 'commander'
import { CLIENT_IDS, type ClientId } from '../../shared/client-ids.ts'
import type { Output } from '../../shared/contract/index.ts'
import { placeVariables } from '../../shared/place-variables.ts'
import { undoSentences } from '../../shared/words/clients.ts'
import { wrongUsage } from '../argv.ts'
import { canAsk, confirm } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { asMember } from '../member.ts'
import { markUnsuccessful, note, output, wantsJson } from '../output.ts'
import { withProgress } from '../progress.ts'
import { lines, paint, type Text } from '../text.ts'
import { clientsView, effectsView, planView } from '../views/connect.ts'

interface Flags {
  http?: true
  combined?: true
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
  const { clients } = await withEngine(({ invoke }) => invoke('clients.list', {}))
  const { joined } = await asMember()['join.list']({})
  output({ clients, joined }, () => clientsView(clients, joined))
  const isFaulty = clients.some(({ set_up }) => set_up?.fault) || joined.some(({ fault }) => fault)
  if (check && isFaulty) markUnsuccessful()
}

function connected(done: Output<'clients.connect'>): Text {
  if (done.snippet === '') {
    return paint(
      'warn',
      `None of ${done.client_name}’s servers could be connected, so its config is as it was.`,
    )
  }
  return lines(
    `${done.client_name} is set up, as the Agent "${done.agent_name}". Restart it to load the change.`,
    `To go back: toolwatch connect ${done.client} --undo`,
  )
}

async function connect(client: ClientId, flags: Flags): Promise<void> {
  if (flags.undo) return undo(client)
  const { http, combined, agent, print, dryRun } = flags
  const where = { folder: process.cwd(), places: placeVariables(process.env) }
  const request = { client, http, combined, agent, ...where }
  const asks = !flags.yes && !print && !dryRun
  if (dryRun || asks) {
    const plan = await withProgress(CHECKING, () =>
      withEngine(({ invoke }) => invoke('clients.previewConnect', request)),
    )
    if (dryRun) return output(plan, () => lines(planView(plan), 'Nothing was changed.'))
    if (!wantsJson()) note(planView(plan))
    if (!canAsk()) {
      wrongUsage('Connecting changes the client’s config. See how with --dry-run, then add --yes.')
    }
    if (!(await confirm(`Connect ${plan.client_name}?`))) return note('Nothing was changed.')
  }
  const done = await withProgress(CHECKING, () =>
    withEngine(({ invoke }) => invoke('clients.connect', { ...request, print })),
  )
  if (!print) return output(done, () => lines(!asks && effectsView(done), connected(done)))
  const replaced = done.combined ? 'the servers that move into it' : 'the entries of the same names'
  note(
    lines(
      effectsView(done),
      `Put this into ${done.file}, in place of ${replaced}. It holds a new token of the Agent "${done.agent_name}".`,
    ),
  )
  output(done, () => done.snippet.trimEnd())
}

export function register(program: Command): void {
  const alone = (flags: string, description: string, ...others: string[]): Option =>
    new Option(flags, description).conflicts(others)
  program
    .command('connect')
    .description('Lead each of a client’s servers through the gateway, under the name that it has')
    .addArgument(new Argument('<client>', 'the client to set up').choices(CLIENT_IDS))
    .option('--http', 'use the gateway’s URL, which answers only while an engine runs')
    .option('--combined', 'write one entry for all servers, which renames their Tools')
    .option('--agent <agent>', 'use this Agent, with a new token, in place of making one')
    .option('-y, --yes', 'do not ask; needed when there is no terminal')
    .addOption(alone('--dry-run', 'show the change, and make none', 'print'))
    .option('--print', 'make the Agent and print its entries, and write no file')
    .addOption(
      alone(
        '--undo',
        'put the originals back and revoke the token',
        'print',
        'dryRun',
        'agent',
        'combined',
      ),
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
