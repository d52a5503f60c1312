import { resolve } from 'node:path'
import { systemClock } from '../../main/engine/base/clock.ts'
import { within } from '../../main/engine/base/pacing.ts'
import type { ImportFrom, ImportResult } from '../../shared/contract/clients.ts'
import type { Invoke } from '../../shared/contract/index.ts'
import { placeVariables } from '../../shared/place-variables.ts'
import { counted } from '../../shared/text.ts'
import { SECOND } from '../../shared/time.ts'
import { wrongUsage } from '../argv.ts'
import { ask, canAsk, confirm, readStdin } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { markUnsuccessful, note, output, wantsJson } from '../output.ts'
import { withProgress } from '../progress.ts'
import { lines } from '../text.ts'
import { importSummary, importView } from '../views/import.ts'

/** One slow server does not hold the import up. */
const FIRST_CHECKS_MS = 15 * SECOND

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

/** With no engine running, nothing else would give them their first Checks. */
async function checkImported(invoke: Invoke, { connections }: ImportResult): Promise<void> {
  const checks = connections.flatMap(({ imported, enabled, source_id: source }) =>
    imported && enabled && source !== null ? [invoke('sources.check', { source })] : [],
  )
  await withProgress('Checking', () =>
    within(systemClock, FIRST_CHECKS_MS, Promise.allSettled(checks)),
  )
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
    if (!(await invoke('system.status', {})).running) await checkImported(invoke, imported)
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
