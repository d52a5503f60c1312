import { Option } from 'commander'
import { CLIENT_IDS, type ClientId } from '../../shared/client-ids.ts'
import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { fitText, toolFitText } from '../views/fit.ts'

interface FitFlags {
  agent?: string
  source?: string
  client?: ClientId
  tool?: string
  all?: true
}

async function showTool(source: string | undefined, native_tool_name: string): Promise<void> {
  if (source === undefined) wrongUsage('--tool takes a native name, and needs --source.')
  const tool = await withEngine(({ invoke }) => invoke('fit.tool', { source, native_tool_name }))
  output(tool, () => toolFitText(tool))
}

export function register(program: Command): void {
  program
    .command('fit')
    .description('Estimate what Tools cost in tokens, and check them against clients and providers')
    .option('--agent <agent>', 'only what this Agent is offered')
    .option('--source <source>', 'only the Tools of this Source')
    .option('--tool <native name>', 'only this Tool of --source, with every finding')
    .addOption(
      new Option('--client <id>', 'whose limits apply; the Agent’s own unless set').choices(
        CLIENT_IDS,
      ),
    )
    .option('--all', 'list every Tool, and what clients usually adapt too')
    .example('fit --agent cursor', 'fit --source crm --tool search_contacts')
    .action(async ({ tool, all, ...scope }: FitFlags) => {
      if (tool !== undefined) return showTool(scope.source, tool)
      const detail = all ? 'all' : 'notable'
      const report = await withEngine(({ invoke }) => invoke('fit.report', { ...scope, detail }))
      output(report, () => fitText(report, detail === 'all'))
    })
}
