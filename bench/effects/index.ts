import { estimateEffect } from '../../src/shared/effects/index.ts'
import { MIB } from '../../src/shared/limits.ts'
import { realCatalogs } from '../../test/support/catalogs.ts'
import { figure, printTable, type Target } from '../support/figures.ts'
import { timed } from '../support/timing.ts'
import { HELD_OUT_CALLS } from './calls.ts'

function printScore(): void {
  const scored = HELD_OUT_CALLS.map(([label, name, description, args, annotations]) => ({
    name,
    label,
    estimate: estimateEffect({ name, description, annotations }, args).action,
  }))
  const misses = scored.filter(({ label, estimate }) => label !== estimate)
  const missedAs = (action: string): number => misses.filter((m) => m.estimate === action).length
  const counts = {
    Right: scored.length - misses.length,
    Unknown: missedAs('unknown'),
    Wrong: misses.length - missedAs('unknown'),
    'A change taken for a read': missedAs('read'),
  }
  printTable(
    `Effects of ${scored.length} model-labelled Calls`,
    ['Estimate', 'Calls', '%'],
    Object.entries(counts).map(([name, n]) => [name, String(n), figure((100 * n) / scored.length)]),
  )
  printTable('Missed Effects', ['Tool', 'Label', 'Estimate'], misses.map(Object.values))
}

/** The servers' own hints are labels that nobody here wrote: hide them, and see if the rules agree. */
function printAgreement(): void {
  const hinted = realCatalogs
    .flatMap((catalog) => catalog.tools)
    .filter((tool) => typeof tool.annotations?.readOnlyHint === 'boolean')
    .map(({ annotations, ...tool }) => ({
      readOnly: annotations.readOnlyHint,
      action: estimateEffect(tool, {}).action,
    }))
  if (hinted.length === 0) return
  const rows = [true, false].map((readOnly) => {
    const actions = hinted.filter((tool) => tool.readOnly === readOnly).map((tool) => tool.action)
    const count = (action: string): number => actions.filter((each) => each === action).length
    return [readOnly, actions.length, count('read'), count('unknown')].map(String)
  })
  printTable('Real Tools', ['Hinted read-only', 'Tools', 'Estimated read', 'Unknown'], rows)
}

/** Scores the Effect rules on Calls that they were not tuned to, and times them on large arguments. */
export async function effects(): Promise<Target[]> {
  printScore()
  printAgreement()
  const fill = (unit: string): string => unit.repeat((16 * MIB) / unit.length)
  const rows: string[][] = []
  for (const [name, args] of Object.entries({
    statements: { sql: fill('select 1;') },
    brackets: { sql: fill('(update a set ') },
    comments: { sql: fill('/* ') },
    commands: { command: fill('a;') },
    quotes: { command: fill('"$ a/') },
    addresses: { url: fill('http://') },
    rows: { rows: Array.from({ length: 500_000 }, (_, id) => ({ id, query: 'a' })) },
  }))
    rows.push([name, figure(await timed(() => estimateEffect({ name: 'run' }, args)))])
  printTable('Effects of large arguments', ['Full of', 'ms'], rows)
  return []
}
