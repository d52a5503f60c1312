import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { timeOption } from '../time.ts'
import { reportView } from '../views/report.ts'

export function register(program: Command): void {
  program
    .command('report')
    .description(
      'Sum up outages, catalog changes and failed Calls, for the last 7 days unless told otherwise',
    )
    .addOption(timeOption('--since <time>', 'the start of the period'))
    .addOption(timeOption('--until <time>', 'the end of the period'))
    .example('report', 'report --since 30d --json')
    .action(async (period: { since?: string; until?: string }) => {
      const report = await withEngine(({ invoke }) => invoke('report.get', period))
      output(report, () => reportView(report))
    })
}
