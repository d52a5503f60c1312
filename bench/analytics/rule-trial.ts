import { createEngine } from '../../src/main/engine/index.ts'
import type { Input } from '../../src/shared/contract/index.ts'
import { copyOfData, type DataSize } from '../support/data.ts'
import { figure, printTable, type Target } from '../support/figures.ts'
import { timed, watchStalls } from '../support/timing.ts'

/** What the rule editor asks for as the user types. */
const AS_TYPED = 20_000

const TRIALS: Record<string, Input<'rules.try'>> = {
  'A Tool': { action: 'deny', tool: 'delete_*' },
  'An argument': { action: 'deny', arguments: [{ pointer: '/path', glob: '*.env' }] },
  'An Effect': { action: 'ask', effects: ['changes'] },
  'A repeat': { action: 'ask', repeat: true },
  'A limit': { action: 'limit', per_minute: 10 },
}

async function tryOn(size: DataSize): Promise<void> {
  await using stack = new AsyncDisposableStack()
  const engine = createEngine({ home: copyOfData(stack, size), scheduled: false })
  stack.defer(() => engine.close())
  using longestStall = watchStalls()
  const rows: string[][] = []
  for (const [name, rule] of Object.entries(TRIALS)) {
    longestStall()
    let total = 0
    const typedMs = await timed(() => engine.invoke('rules.try', { ...rule, newest: AS_TYPED }))
    const allMs = await timed(async () => ({ total } = await engine.invoke('rules.try', rule)))
    rows.push([name, ...[total, allMs, typedMs, longestStall().cpuMs].map(figure)])
  }
  printTable(
    `Trying a rule on the ${size} data`,
    ['Condition', 'Calls', 'All, ms', 'As typed, ms', 'Longest stall, ms of CPU'],
    rows,
  )
}

export async function ruleTrial(): Promise<Target[]> {
  await tryOn('usual')
  await tryOn('large')
  return []
}
