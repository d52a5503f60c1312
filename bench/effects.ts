// Scores the Effect rules on Calls that they were not tuned to, and times them on large arguments.
import { estimateEffect } from '../src/shared/effects/index.ts'
import { realCatalogs } from '../test/support/catalogs.ts'
import { HELD_OUT_CALLS } from './effects-calls.ts'

const scored = HELD_OUT_CALLS.map(([label, name, description, args, annotations]) => ({
  name,
  label,
  estimate: estimateEffect({ name, description, annotations }, args).action,
}))
const misses = scored.filter(({ label, estimate }) => label !== estimate)
const unknown = misses.filter(({ estimate }) => estimate === 'unknown').length
const share = (count: number): string =>
  `${count} of ${scored.length} (${((100 * count) / scored.length).toFixed(1)}%)`

console.table(misses)
console.log(`Right: ${share(scored.length - misses.length)}`)
console.log(`Unknown: ${share(unknown)}`)
console.log(`Wrong: ${share(misses.length - unknown)}`)
console.log(
  `A change taken for a read: ${share(misses.filter((m) => m.estimate === 'read').length)}`,
)

// The servers' own hints are labels that nobody here wrote: hide them, and see if the rules agree.
const hinted = realCatalogs
  .flatMap((catalog) => catalog.tools)
  .filter((tool) => typeof tool.annotations?.readOnlyHint === 'boolean')
  .map(({ annotations, ...tool }) => ({
    readOnly: annotations.readOnlyHint,
    action: estimateEffect(tool, {}).action,
  }))
for (const readOnly of hinted.length > 0 ? [true, false] : []) {
  const actions = hinted.filter((tool) => tool.readOnly === readOnly).map((tool) => tool.action)
  const count = (action: string): number => actions.filter((each) => each === action).length
  console.log(
    `Real Tools hinted ${readOnly ? '' : 'not '}read-only: ${actions.length}, ` +
      `estimated read: ${count('read')}, unknown: ${count('unknown')}`,
  )
}

const SIZE = 16 * 1024 * 1024
const fill = (unit: string): string => unit.repeat(SIZE / unit.length)
const LARGE = {
  statements: { sql: fill('select 1;') },
  brackets: { sql: fill('(update a set ') },
  comments: { sql: fill('/* ') },
  commands: { command: fill('a;') },
  quotes: { command: fill('"$ a/') },
  addresses: { url: fill('http://') },
  rows: { rows: Array.from({ length: 500_000 }, (_, id) => ({ id, query: 'a' })) },
}
for (const [name, args] of Object.entries(LARGE)) {
  const start = performance.now()
  estimateEffect({ name: 'run' }, args)
  console.log(`Large arguments, ${name}: ${(performance.now() - start).toFixed(1)} ms`)
}
