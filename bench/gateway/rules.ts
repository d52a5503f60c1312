import type { Input } from '../../src/shared/contract/index.ts'
import { RULE_ACTIONS } from '../../src/shared/rules.ts'
import { interleaved, median, printTable, type Target, withSpread } from '../support/figures.ts'
import { startToolwatch } from '../support/toolwatch.ts'
import { startUpstream, toolwatch } from './contestants.ts'
import { calls, type Measured } from './load.ts'

const LOAD = { count: 2000, atOnce: 32 }
const WARMING_ROUNDS = 6
const ROUNDS = 40

type Conditions = Omit<Input<'rules.add'>, 'action'>

/** None matches a Call of `echo`. The last four bear on it, so every Call is put to them. */
const KINDS: ((at: number) => Conditions)[] = [
  (at) => ({ agent: 'other', tool: `*${'*'.repeat(at)}` }),
  (at) => ({ source: 'other', tool: `*${'*'.repeat(at)}` }),
  (at) => ({ tool: `delete_${at}*` }),
  (at) => ({ effects: [at % 2 ? 'changes' : 'delete'], tool: `e${'*'.repeat(at)}` }),
  (at) => ({ arguments: [{ pointer: '/text', glob: `*secret ${at}*` }] }),
  (at) => ({ arguments: [{ pointer: `/options/path_${at}`, glob: '/etc/*' }] }),
  (at) => ({ repeat: true, tool: `e${'*'.repeat(at)}` }),
]

function ruleNumber(at: number): Input<'rules.add'> {
  const action = RULE_ACTIONS[at % RULE_ACTIONS.length] ?? 'deny'
  return { action, per_minute: action === 'limit' ? 1 : null, ...KINDS[at % KINDS.length]?.(at) }
}

/** One engine has the rules in every other round, since two engines differ by more than they cost. */
async function compare(transport: 'http' | 'stdio', count: number): Promise<Target> {
  await using stack = new AsyncDisposableStack()
  const engine = await startToolwatch(stack)
  const { invoke } = engine
  const ours = await toolwatch(stack, await startUpstream(stack, transport), { engine })
  await invoke('agents.add', { name: 'other' })
  await invoke('hosts.add', { name: 'other' })

  async function round(wanted: number): Promise<Measured> {
    const { rules } = await invoke('rules.list', {})
    for (const { id } of rules.slice(wanted)) await invoke('rules.remove', { id })
    for (let at = rules.length; at < wanted; at++) await invoke('rules.add', ruleNumber(at))
    await calls(ours, { ...LOAD, count: 200 })
    return calls(ours, LOAD)
  }
  await interleaved([0, count], WARMING_ROUNDS, round)
  const results = await interleaved([0, count], ROUNDS, round)
  await ours.verify?.()

  const values = (rules: number, key: keyof Measured): number[] =>
    results.get(rules)?.map((result) => result[key]) ?? []
  const work = `${count} rules that do not match, ${transport} upstream`
  printTable(
    work,
    ['Rules', 'Per second', 'CPU each, µs'],
    [0, count].map((rules) => [
      String(rules),
      withSpread(values(rules, 'perSecond')),
      withSpread(values(rules, 'cpuMicroseconds')),
    ]),
  )
  const without = values(0, 'cpuMicroseconds')
  const ratio = median(
    values(count, 'cpuMicroseconds').map((cpu, at) => cpu / (without[at] ?? NaN)),
  )
  return { work, of: 'the CPU with none', ratio, atMost: 1.05 }
}

export async function unmatchedRules(): Promise<Target[]> {
  return [await compare('http', 100), await compare('stdio', 100)]
}
