import type { Why } from '../../shared/contract/why.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { localTime, timeOption } from '../time.ts'

function whyView(why: Why, agent: string, tool: string, past: boolean): Text {
  const verb = past ? 'could' : 'can'
  const when = past ? ` at ${localTime(why.at)}` : ''
  const verdict = why.callable
    ? paint('good', `${agent} ${verb} call ${tool}${when}.`)
    : paint(
        'bad',
        `${agent} ${verb} not call ${tool}${when}: ${why.outcome}, ${why.reason}.`.replace(
          'can not',
          'cannot',
        ),
      )
  const steps = why.steps.map(({ ok, label, detail, fix }) =>
    lines(
      line(ok ? paint('good', 'yes ') : paint('bad', 'NO  '), label, paint('faint', `. ${detail}`)),
      fix !== null && `    Fix: ${fix}`,
    ),
  )
  const stopped =
    past &&
    !why.engine_running &&
    paint('warn', 'Toolwatch was not running then, so no Call could arrive.')
  return lines(verdict, stopped, '', ...steps)
}

export function register(program: Command): void {
  program
    .command('why')
    .description('Show each step that decides whether an Agent can call a Tool')
    .argument('<agent>')
    .argument('<tool>', 'a model name, or a native name with --source')
    .option('--source <source>', 'the Source whose native name is given')
    .addOption(timeOption('--at <time>', 'ask about a moment in the last 30 days'))
    .example('why cursor mcp_create_issue', 'why cursor mcp_create_issue --at 2d')
    .action(async (agent: string, tool: string, options: { source?: string; at?: string }) => {
      const why = await withEngine(({ invoke }) =>
        invoke('agents.why', { agent, tool, ...options }),
      )
      output(why, () => whyView(why, agent, tool, options.at !== undefined))
    })
}
