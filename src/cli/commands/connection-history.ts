import { INSTRUCTIONS, type Named } from '../../shared/catalog-items.ts'
import type { CatalogVersion } from '../../shared/contract/history.ts'
import type { Output } from '../../shared/contract/index.ts'
import { counted } from '../../shared/text.ts'
import { changesIn, changeSummary } from '../../shared/words/changes.ts'
import { droppedHistory, HISTORY_LIMITED } from '../../shared/words/history.ts'
import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'
import { withEngine, type EngineAccess } from '../engine.ts'
import { output } from '../output.ts'
import { table } from '../table.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { localTime } from '../time.ts'
import { wholeNumber } from '../values.ts'
import { changeText, diffSummary, impactText } from '../views/changes.ts'

interface DiffFlags {
  from?: number
  to?: number
  tool?: string
  prompt?: string
  template?: string
  instructions?: true
  review?: true
}

function historyText({ versions, total, dropped_before }: Output<'history.versions'>): Text {
  if (total === 0) return 'No catalog yet: no Check has succeeded.'
  return lines(
    table(versions, [
      { title: 'Version', cell: ({ id }) => String(id), align: 'right' },
      { title: 'Found', cell: ({ at }) => localTime(at) },
      { title: 'Tools', cell: (version) => version.tool_count },
      { title: 'Compatible', cell: (version) => version.compatible_count },
      { title: 'Breaking', cell: ({ changes }) => changes?.breaking },
      {
        title: 'Changes',
        cell: ({ changes }) => (changes ? changeSummary(changes) : 'oldest kept'),
      },
    ]),
    total > versions.length &&
      `${counted(total - versions.length, 'older version')}: raise --limit.`,
    dropped_before !== null && `${HISTORY_LIMITED}. ${droppedHistory(localTime(dropped_before))}`,
  )
}

function versionText({ id, at }: CatalogVersion): string {
  return `${id} (${localTime(at)})`
}

async function showDiff({ invoke }: EngineAccess, source: string, flags: DiffFlags): Promise<void> {
  const diff = await invoke('history.diff', { source, from: flags.from, to: flags.to })
  const { from, to } = diff
  const { impact } = await invoke('history.impact', { source, from: from?.id, to: to.id })
  const heading = from
    ? `Version ${versionText(from)} to ${versionText(to)}: `
    : `Version ${versionText(to)} is the oldest kept: `
  const changes = changesIn(diff)
  output({ ...diff, impact }, () =>
    lines(
      line(heading, diffSummary(diff)),
      changes.length > 0 && lines('', ...changes.map(changeText)),
      impact && lines('', impactText(impact)),
    ),
  )
}

async function showReview({ invoke }: EngineAccess, source: string): Promise<void> {
  const queue = await invoke('history.review', { source })
  const awaiting = changesIn(queue)
  output(queue, () =>
    awaiting.length > 0 ? lines(...awaiting.map(changeText)) : 'Nothing awaits review.',
  )
}

type Sides = Output<'history.definitions'>

/** Sessions can be given different forms of one definition, and approving it approves them all. */
async function formsToReview(
  { invoke }: EngineAccess,
  source: string,
  { type, name }: Named,
): Promise<Sides[]> {
  const hashes = changesIn(await invoke('history.review', { source }))
    .filter((it) => it.type === type && it.name === name)
    .map((it) => it.definition_hash)
  return Promise.all(
    (hashes.length > 0 ? hashes : [undefined]).map((definition_hash) =>
      invoke('history.reviewDefinitions', { source, type, name, definition_hash }),
    ),
  )
}

async function showDefinition(
  engine: EngineAccess,
  source: string,
  named: Named,
  { from, to, review }: DiffFlags,
): Promise<void> {
  const forms = review
    ? await formsToReview(engine, source, named)
    : [await engine.invoke('history.definitions', { source, ...named, from, to })]
  const { diffLines } = await import('diff')
  function formText(sides: Sides, at: number): Text {
    const [before = '', after = ''] = [sides.before, sides.after].map((side) =>
      side ? `${side}\n` : '',
    )
    const parts = diffLines(before, after).map(({ added, removed, value }) => {
      const marked = value.trimEnd().replaceAll(/^/gm, added ? '+ ' : removed ? '- ' : '  ')
      return added || removed ? paint(added ? 'good' : 'bad', marked) : marked
    })
    return lines(forms.length > 1 && paint('strong', `Form ${at + 1} of ${forms.length}`), ...parts)
  }
  const [first, ...other_forms] = forms
  output({ ...first, ...(other_forms.length > 0 && { other_forms }) }, () =>
    lines(...forms.map(formText)),
  )
}

function namedIn({ tool, prompt, template, instructions }: DiffFlags): Named | undefined {
  const given = [
    ['tool', tool],
    ['prompt', prompt],
    ['template', template],
    ['instructions', instructions && INSTRUCTIONS],
  ] as const
  const named = given.flatMap(([type, name]) => (name === undefined ? [] : [{ type, name }]))
  if (named.length > 1)
    wrongUsage('Give only one of --tool, --prompt, --template and --instructions.')
  return named[0]
}

export function register(program: Command): void {
  const connection = program.group('connection')

  connection
    .command('history')
    .description('List the versions of a Source’s catalog')
    .argument('<name>')
    .option('--limit <n>', 'how many versions, newest first', wholeNumber(1), 50)
    .example('connection history crm')
    .action(async (source: string, { limit }: { limit: number }) => {
      const history = await withEngine(({ invoke }) =>
        invoke('history.versions', { source, limit }),
      )
      output(history, () => historyText(history))
    })

  connection
    .command('diff')
    .description('Show what changed between two catalog versions, and its impact')
    .argument('<name>')
    .option(
      '--from <version>',
      'the earlier version; the one before --to unless set',
      wholeNumber(1),
    )
    .option('--to <version>', 'the later version; the latest unless set', wholeNumber(1))
    .option('--review', 'compare what awaits review with what was approved')
    .option('--tool <native name>', 'show one Tool’s definition, line by line')
    .option('--prompt <native name>', 'the same for a prompt')
    .option('--template <uri template>', 'the same for a resource template')
    .option('--instructions', 'the same for the instructions')
    .example('connection diff crm', 'connection diff crm --review --tool search_contacts')
    .action(async (source: string, flags: DiffFlags) => {
      if (flags.review && (flags.from ?? flags.to)) wrongUsage('--review takes no --from or --to.')
      const named = namedIn(flags)
      await withEngine((engine) => {
        if (named) return showDefinition(engine, source, named, flags)
        return flags.review ? showReview(engine, source) : showDiff(engine, source, flags)
      })
    })
}
