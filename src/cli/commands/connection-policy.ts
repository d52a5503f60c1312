import { INSTRUCTIONS, ITEM_TYPES } from '../../shared/catalog-items.ts'
import type { Invoke } from '../../shared/contract/index.ts'
import type { Source, SourceOptions } from '../../shared/contract/sources.ts'
import { counted } from '../../shared/text.ts'
import type { Command } from '../command.ts'
import { type CuttingFlags, mayCut, yesOption } from '../cutting.ts'
import { onOrOff, type OnOrOff } from '../values.ts'
import { outputSource } from '../views/source-result.ts'

interface Action {
  description: string
  run: (invoke: Invoke, source: string) => Promise<Source>
  /** What follows the Source's name once done. Without it, the whole Source is shown. */
  done?: string
  /** It ends the Source's processes, and so its clients' sessions with them. */
  cuts?: true
}

interface ApproveFlags {
  prompt?: string[]
  template?: string[]
  instructions?: true
}

function setting(change: Partial<SourceOptions> & { wait?: false }): Action['run'] {
  return (invoke, source) => invoke('sources.update', { source, ...change })
}

const ACTIONS: Record<string, Action> = {
  enable: { description: 'Resume a Source’s Checks and Calls', run: setting({ enabled: true }) },
  disable: {
    description: 'Stop a Source’s Checks and Calls; settings and assignments stay',
    run: setting({ enabled: false }),
    cuts: true,
    done: 'is disabled. Its settings and assignments are kept.',
  },
  block: {
    description: 'Block new Calls to a Source; its Checks go on',
    run: setting({ calls_allowed: false, wait: false }),
    done: 'now blocks new Calls.',
  },
  allow: {
    description: 'Allow Calls to a Source again',
    run: setting({ calls_allowed: true }),
    done: 'no longer blocks Calls.',
  },
  restart: {
    description: 'End a Source’s processes or MCP sessions, clear its pauses, and Check it',
    run: (invoke, source) => invoke('sources.restart', { source }),
    cuts: true,
  },
  remove: {
    description:
      'Delete a Source, its secrets and its sandbox’s scratch folder; its Tools and Calls stay visible',
    run: (invoke, source) => invoke('sources.remove', { source }),
    cuts: true,
    done: 'is deleted, with its secrets. Its Calls stay visible,\nand so do its Tools until `toolwatch connection forget` removes them.',
  },
  forget: {
    description: 'Remove the retained Tools of a deleted Source',
    run: (invoke, source) => invoke('sources.forget', { source }),
    done: 'is forgotten. Its Calls stay visible.',
  },
}

function registerReview(group: Command): void {
  group
    .command('review')
    .description('Withhold what is new or changed in a Source’s catalog until it is approved')
    .argument('<name>')
    .addArgument(onOrOff())
    .example('connection review crm on')
    .action((source: string, state: OnOrOff) =>
      outputSource(
        (invoke) => invoke('sources.update', { source, review_changes: state === 'on' }),
        ({ source_name }) => `Review of changes is ${state} for ${source_name}.`,
      ),
    )
  group
    .command('approve')
    .description('Approve what awaits review; all of it unless some is named')
    .argument('<name>')
    .argument('[native-name...]')
    .option('--prompt <native name...>', 'approve these prompts')
    .option('--template <uri template...>', 'approve these resource templates')
    .option('--instructions', 'approve the instructions')
    .example('connection approve crm', 'connection approve crm search_contacts --instructions')
    .action((source: string, names: string[], flags: ApproveFlags) => {
      const tools = names.map((name) => ({ native_tool_name: name }))
      const lists = { ...flags, instructions: flags.instructions && [INSTRUCTIONS] }
      const items = ITEM_TYPES.flatMap((type) => lists[type]?.map((name) => ({ type, name })) ?? [])
      const named = tools.length + items.length > 0 && { tools, items }
      return outputSource(
        (invoke) => invoke('sources.approve', { source, ...named }),
        (after) =>
          `Approved. ${after.source_name} has ${counted(after.awaiting_review_count, 'change')} left to review.`,
      )
    })
}

export function register(program: Command): void {
  const group = program.group('connection')
  for (const [verb, { description, run, done, cuts }] of Object.entries(ACTIONS)) {
    const forPeople = done ? (source: Source): string => `${source.source_name} ${done}` : undefined
    const command = group
      .command(verb)
      .description(description)
      .argument('<name>')
      .example(`connection ${verb} crm`)
      .action(async (source: string, flags: CuttingFlags) => {
        if (cuts && !(await mayCut(flags, source))) return
        await outputSource((invoke) => run(invoke, source), forPeople)
      })
    if (cuts) command.addOption(yesOption())
  }
  registerReview(group)
}
