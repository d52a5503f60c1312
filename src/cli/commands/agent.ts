import type { Agent } from '../../shared/contract/agents.ts'
import { counted } from '../../shared/text.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { lines, paint } from '../text.ts'
import { localTime } from '../time.ts'
import { onOrOff, repeated, type OnOrOff } from '../values.ts'
import { agentTable, nameChangeTable, shownOnce } from '../views/agents.ts'

function offered(agent: Agent): string {
  return `${agent.name} is offered ${counted(agent.offered_tool_count, 'Tool')}.`
}

function registerIdentity(group: Command): void {
  group
    .command('add')
    .description('Make an Agent and show its token, once')
    .argument('<name>')
    .option('--source <source>', 'assign this Source at once (repeatable)', repeated)
    .example('agent add cursor --source files')
    .action(async (name: string, { source }: { source?: string[] }) => {
      const agent = await withEngine(({ invoke }) =>
        invoke('agents.add', { name, sources: source }),
      )
      output(agent, () => shownOnce(`Added ${agent.name}.`, agent.token))
    })
  group
    .command('list')
    .description('List the Agents')
    .example('agent list')
    .action(() =>
      withEngine(async ({ invoke }) => {
        const [{ agents }, { sources }] = await Promise.all([
          invoke('agents.list', {}),
          invoke('sources.list', {}),
        ])
        output({ agents }, () => agentTable(agents, sources))
      }),
    )
  group
    .command('rename')
    .description('Rename an Agent; its token and its Calls stay')
    .argument('<agent>')
    .argument('<new-name>')
    .example('agent rename cursor laptop')
    .action(async (before: string, name: string) => {
      const agent = await withEngine(({ invoke }) =>
        invoke('agents.update', { agent: before, name }),
      )
      output(agent, () => `${before} is now named ${agent.name}.`)
    })
  group
    .command('rotate')
    .description('Replace an Agent’s token; the old one stops working at once')
    .argument('<agent>')
    .example('agent rotate cursor')
    .action(async (name: string) => {
      const agent = await withEngine(({ invoke }) => invoke('agents.rotate', { agent: name }))
      output(agent, () => shownOnce(`${agent.name} has a new token.`, agent.token))
    })
  group
    .command('invite')
    .description('Make an invite, with which a member on another machine becomes this Agent')
    .argument('<agent>')
    .example('agent invite laptop')
    .action(async (agent: string) => {
      const made = await withEngine(({ invoke }) => invoke('agents.invite', { agent }))
      output(made, () =>
        lines(
          `On a machine that can reach ${made.listen_url}, run:`,
          '',
          `  toolwatch join ${made.invite}`,
          '',
          'Add a client’s name, as in --client cursor, to have its entries written too.',
          `It works once, until ${localTime(made.expires_at)}. Joining ends the token that ${made.agent_name} has now.`,
          'Whoever has it can join, so send it as you would a password.',
        ),
      )
    })
  group
    .command('remove')
    .description('Remove an Agent and revoke its token; its Calls are kept')
    .argument('<agent>')
    .example('agent remove cursor')
    .action(async (name: string) => {
      const agent = await withEngine(({ invoke }) => invoke('agents.remove', { agent: name }))
      output(agent, () => `Removed ${agent.name}. Its Calls are kept.`)
    })
}

const ASSIGNMENTS = [
  ['assign', 'Give an Agent the Tools of these Sources'],
  ['unassign', 'Take these Sources from an Agent'],
] as const

function registerOffer(group: Command): void {
  for (const [verb, description] of ASSIGNMENTS) {
    group
      .command(verb)
      .description(description)
      .argument('<agent>')
      .argument('<source...>')
      .example(`agent ${verb} cursor files crm`)
      .action(async (name: string, sources: string[]) => {
        const agent = await withEngine(({ invoke }) =>
          invoke(`agents.${verb}`, { agent: name, sources }),
        )
        output(agent, () => offered(agent))
      })
  }
  group
    .command('search')
    .description('Offer an Agent just two Tools: one finds Tools by words, one calls them')
    .argument('<agent>')
    .addArgument(onOrOff())
    .example('agent search cursor on')
    .action(async (name: string, state: OnOrOff) => {
      const change = { agent: name, search_mode: state === 'on' }
      const agent = await withEngine(({ invoke }) => invoke('agents.update', change))
      output(agent, () => `Search mode is ${state} for ${agent.name}.`)
    })
}

function registerTools(group: Command): void {
  group
    .command('tool')
    .description('Switch one Tool on or off for an Agent, at both endpoints')
    .argument('<agent>')
    .argument('<tool>', 'a model name, or a native name with --source')
    .addArgument(onOrOff())
    .option('--source <source>', 'the Source whose native name is given')
    .example(
      'agent tool cursor mcp_write_file off',
      'agent tool cursor write_file off --source files',
    )
    .action(async (name: string, tool: string, state: OnOrOff, { source }: { source?: string }) => {
      const change = { agent: name, tool, source, on: state === 'on' }
      const agent = await withEngine(({ invoke }) => invoke('agents.switchTool', change))
      const unlisted = `Its Source lists no such Tool now, so check the name. The switch holds if one appears.`
      output(agent, () =>
        lines(`${tool} is ${state}. ${offered(agent)}`, !agent.listed && paint('warn', unlisted)),
      )
    })
  group
    .command('names')
    .description('List the model names that changed after they were listed to an Agent')
    .argument('<agent>')
    .option('--acknowledge', 'the client’s rules have the new names: stop asking for attention')
    .example('agent names cursor', 'agent names cursor --acknowledge')
    .action(async (agent: string, { acknowledge }: { acknowledge?: true }) => {
      const { changes } = await withEngine(({ invoke }) =>
        invoke(acknowledge ? 'agents.acknowledgeNames' : 'agents.nameChanges', { agent }),
      )
      const ending = acknowledge
        ? `Acknowledged ${counted(changes.length, 'change')}.`
        : 'Update the client’s rules that have an old name, then run this with --acknowledge.'
      output({ changes }, () =>
        changes.length === 0
          ? 'No model name has changed.'
          : lines(nameChangeTable(changes), '', ending),
      )
    })
}

export function register(program: Command): void {
  const group = program
    .group('agent')
    .description('Manage Agents: their tokens and what they are offered')
    .example('agent add cursor', 'agent assign cursor files')
  registerIdentity(group)
  registerOffer(group)
  registerTools(group)
}
