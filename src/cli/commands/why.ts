import type { Why } from '../../shared/contract/why.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { localTime, timeOption } from '../time.ts'

function verdictOf(why: Why, agent: string, tool: string, past: boolean): Text {
  const [can, cannot] = past ? ['could', 'could not'] : ['can', 'cannot']
  const call = `call ${tool}${past ? ` at ${localTime(why.at)}` : ''}`
  return why.callable
    ? paint(
        'good',
        `${agent} ${can} ${call}${why.source_only ? ', at its Source endpoint only' : ''}${why.held ? ', once you allow the Call' : ''}.`,
      )
    : paint('bad', `${agent} ${cannot} ${call}: ${why.outcome} (${why.reason}).`)
}

function whyView(why: Why, agent: string, tool: string, past: boolean): Text {
  const width = Math.max(...why.steps.map(({ label }) => label.length))
  const steps = why.steps.map(({ ok, label, detail }) =>
    line(
      ok ? paint('good', 'yes  ') : paint('bad', 'NO   '),
      `${label.padEnd(width)}  `,
      ok ? paint('faint', detail) : detail,
    ),
  )
  const fixes = why.steps.flatMap(({ fix }) => (fix === null ? [] : [`Fix: ${fix}`]))
  const stopped =
    past &&
    !why.engine_running &&
    paint('warn', 'Toolwatch was not running then, so no Call could arrive.')
  return lines(
    verdictOf(why, agent, tool, past),
    stopped,
    '',
    ...steps,
    fixes.length > 0 && lines('', ...fixes),
  )
}

export function register(program: Command): void {
  program
    .command('why')
    .description('Show each step that decides whether an Agent can call a Tool')
    .argument('<agent>')
    .argument('<tool>', 'a model name, or a native name with --source')
    .option('--source <source>', 'ask about this Source’s own endpoint, by native name')
    .addOption(timeOption('--at <time>', 'ask about a moment in the last 30 days'))
    .example('why cursor mcp_create_issue', 'why cursor create_issue --source github --at 2d')
    .action(async (agent: string, tool: string, options: { source?: string; at?: string }) => {
      const why = await withEngine(({ invoke }) =>
        invoke('agents.why', { agent, tool, ...options }),
      )
      output(why, () => whyView(why, agent, tool, options.at !== undefined))
    })
}
