import { parseVerbatim } from '../../mcp/json.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'

async function list(): Promise<void> {
  const { heldView } = await import('../views/held.ts')
  const [{ calls }, { rules }] = await withEngine(({ invoke }) =>
    Promise.all([invoke('held.list', {}), invoke('rules.list', {})]),
  )
  const values = calls.map(({ arguments_json, extras_json, arguments_preview: _, ...call }) => ({
    ...call,
    arguments: parseVerbatim(arguments_json),
    extras: parseVerbatim(extras_json ?? 'null'),
  }))
  output({ calls: values }, () => heldView(calls, rules))
}

export function register(program: Command): void {
  const held = program
    .command('held')
    .description('List the Calls that a rule holds until you answer')
    .example('held', 'held allow 3684235673600000')
    .action(list)

  held
    .command('allow')
    .description('Send a held Call, exactly as `toolwatch held` shows it')
    .argument('<id>')
    .option('--session', 'also allow this Tool for the rest of the client’s session')
    .example('held allow 3684235673600000', 'held allow 3684235673600000 --session')
    .action(async (id: string, { session = false }: { session?: boolean }) => {
      const answer = await withEngine(({ invoke }) => invoke('held.allow', { id, session }))
      output(answer, () => `Allowed Call ${id}${session ? ', and its Tool for this session' : ''}.`)
    })

  held
    .command('decline')
    .description('Refuse a held Call')
    .argument('<id>')
    .option('--note <text>', 'what the Agent is told')
    .example('held decline 3684235673600000 --note "Use the staging database"')
    .action(async (id: string, { note }: { note?: string }) => {
      const answer = await withEngine(({ invoke }) => invoke('held.decline', { id, note }))
      output(answer, () => `Declined Call ${id}. Nothing was sent.`)
    })
}
