import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { sessionsView } from '../views/sessions.ts'

export function register(program: Command): void {
  program
    .command('sessions')
    .description('Show the live client sessions, and the processes and memory behind each')
    .option('--source <name>', 'only those of this Source')
    .example('sessions', 'sessions --source browser --json')
    .action(async ({ source }: { source?: string }) => {
      const list = await withEngine(({ invoke }) => invoke('sessions.list', { source }))
      output(list, () => sessionsView(list))
    })
}
