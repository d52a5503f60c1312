import { resolve } from 'node:path'
import { changeCounts, hasCommands, NOTHING_TO_APPLY } from '../../shared/words/apply.ts'
import { wrongUsage } from '../argv.ts'
import { canAsk, confirm, readStdin } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { firstChecks } from '../first-checks.ts'
import { note, output } from '../output.ts'
import { appliedView, previewView } from '../views/apply.ts'

interface Flags {
  dryRun?: true
  prune?: true
  yes?: true
}

/** The engine is asked twice, so that the data folder is not held while a person reads. */
async function runApply(file: string, { dryRun, prune, yes }: Flags): Promise<void> {
  const input = file === '-' ? { text: await readStdin('an export') } : { file: resolve(file) }
  const from = { ...input, prune }
  const preview = await withEngine(({ invoke }) => invoke('apply.preview', from))
  const { changes, digest } = preview
  if (changes.length === 0) return output(preview, () => previewView(preview, NOTHING_TO_APPLY))
  if (dryRun) {
    return output(preview, () =>
      previewView(preview, `${changeCounts(changes)}. Nothing was applied.`),
    )
  }
  // What is missing is said afterwards, when something can be done about it.
  note(previewView({ ...preview, missing: [] }, `${changeCounts(changes)}.`))
  if (!yes && !canAsk()) wrongUsage('Nothing was applied. Read these changes, then add --yes.')
  const question = hasCommands(changes) ? 'Apply, and run the commands above?' : 'Apply?'
  if (!yes && !(await confirm(question))) return note('Nothing was applied.')

  const result = await withEngine(async ({ invoke }) => {
    const applied = await invoke('apply.run', { ...from, digest })
    await firstChecks(
      invoke,
      applied.changes.flatMap(({ name, target }) => (target ? [name] : [])),
    )
    return applied
  })
  output(result, () => appliedView(result))
}

export function register(program: Command): void {
  program
    .command('apply')
    .description('Make Connections, Agents, switches and rules match an export')
    .argument('<file>', 'a file that `export` wrote, or - for stdin')
    .option('--dry-run', 'show the changes, and make none')
    .option('--prune', 'also remove the Connections, Agents and rules that the file does not have')
    .option('-y, --yes', 'do not ask; needed when there is no terminal')
    .example('apply toolwatch.json --dry-run', 'apply toolwatch.json --prune --yes')
    .action(runApply)
}
