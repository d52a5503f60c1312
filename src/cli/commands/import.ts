import { resolve } from 'node:path'
import type { ImportFrom, ImportResult } from '../../shared/contract/clients.ts'
import { placeVariables } from '../../shared/place-variables.ts'
import { counted } from '../../shared/text.ts'
import { wrongUsage } from '../argv.ts'
import { ask, canAsk, confirm, readStdin } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { firstChecks } from '../first-checks.ts'
import { markUnsuccessful, note, output, wantsJson } from '../output.ts'
import { lines } from '../text.ts'
import { importSummary, importView } from '../views/import.ts'

interface Flags {
  dryRun?: true
  yes?: true
  settings?: true
}

async function inputOf(file: string | undefined): Promise<ImportFrom> {
  if (file === undefined) return { folder: process.cwd() }
  return file === '-'
    ? { text: await readStdin('a snippet or a command line') }
    : { file: resolve(file) }
}

async function askForValues({ connections }: ImportResult): Promise<Record<string, string>> {
  const answers: Record<string, string> = {}
  for (const { variable, label } of connections.flatMap(({ inputs }) => inputs)) {
    answers[variable] ??= await ask(`${label} (not shown; Enter skips):`, { hidden: true })
  }
  return answers
}

/** The engine is asked twice, so that the data folder is not held while a person reads. */
async function runImport(
  file: string | undefined,
  { dryRun, yes, settings }: Flags,
): Promise<void> {
  const from = { ...(await inputOf(file)), places: placeVariables(process.env) }
  const preview = await withEngine(({ invoke }) => invoke('clients.previewImport', from))
  const usable = preview.connections.filter(({ status }) => status !== 'unsupported')
  const noneUsable = preview.connections.length > 0 && usable.length === 0
  const fresh = usable.filter(({ status }) => status !== 'exists')
  const hasExtras = preview.notes.length > 0 || (settings && preview.settings.length > 0)
  if (dryRun || (fresh.length === 0 && !hasExtras && !yes)) {
    const last = dryRun || noneUsable ? 'Nothing was imported.' : 'There is nothing new to import.'
    if (!dryRun && noneUsable) markUnsuccessful()
    return output(preview, () =>
      lines(importView(preview, settings), preview.connections.length > 0 && last),
    )
  }
  if (!wantsJson()) note(importView(preview, settings))
  if (!yes && !canAsk()) {
    wrongUsage(
      'Importing starts the commands that it finds. See them with --dry-run, then add --yes.',
    )
  }
  if (
    !yes &&
    !(await confirm(`Import ${counted(fresh.length, 'Connection')}, and run the commands above?`))
  ) {
    return note('Nothing was imported.')
  }
  const answers = yes ? {} : await askForValues(preview)
  const keys = usable.map(({ key }) => key)
  const result = await withEngine(async ({ invoke }) => {
    const imported = await invoke('clients.import', { ...from, keys, answers, settings })
    const saved = imported.connections.filter((it) => it.imported && it.enabled)
    await firstChecks(
      invoke,
      saved.flatMap(({ source_id: id }) => id ?? []),
    )
    return imported
  })
  const wanted = new Set(
    fresh
      .filter(({ source_id, status }) => source_id === null || status === 'update')
      .map(({ key }) => key),
  )
  const failed = result.connections.filter(({ key, imported }) => wanted.has(key) && !imported)
  output(result, () =>
    lines(
      ...failed.map(({ name, problems }) => `${name} was not imported. ${problems[0]}`),
      ...result.notes.filter((text) => !preview.notes.includes(text)),
      importSummary(result),
    ),
  )
  const savedAny = result.settings_applied || result.connections.some(({ imported }) => imported)
  if (!savedAny && (noneUsable || failed.length > 0)) markUnsuccessful()
}

export function register(program: Command): void {
  program
    .command('import')
    .description('Add the servers that your MCP clients already have, as Connections')
    .argument(
      '[file]',
      'a client’s config or an export, or - for stdin; without it, every client found',
    )
    .option('--dry-run', 'show what would be imported, and run nothing')
    .option('-y, --yes', 'do not ask; needed when there is no terminal')
    .option('--settings', 'also apply an export’s settings, such as its port and retention')
    .example('import --dry-run', 'import .vscode/mcp.json --yes', 'import export.json --settings')
    .action(runImport)
}
