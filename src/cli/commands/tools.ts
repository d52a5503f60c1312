import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { toolTable } from '../views/tools.ts'

export function register(program: Command): void {
  program
    .command('tools')
    .description('List every retained Tool, or what one Agent is offered')
    .option('--source <source>', 'only the Tools of this Source')
    .option('--agent <agent>', 'only what this Agent is offered, at either endpoint')
    .option('--query <words>', 'only Tools with all these words in a name or the description')
    .example('tools --source files', 'tools --agent cursor --json')
    .action(async (filter: { source?: string; agent?: string; query?: string }) => {
      const [{ tools }, { sources }] = await withEngine(({ invoke }) =>
        Promise.all([invoke('tools.list', filter), invoke('sources.list', {})]),
      )
      output({ tools }, () => (tools.length > 0 ? toolTable(tools, sources) : 'No Tools.'))
    })
}
