import { equal } from 'node:assert/strict'
import type { Input } from '../../src/shared/contract/index.ts'
import { RULE_ACTIONS } from '../../src/shared/rules.ts'
import { interleaved, median, printTable, type Target, withSpread } from '../support/figures.ts'
import { startToolwatch } from '../support/toolwatch.ts'
import { connectClient } from './client.ts'
import { type Contestant, startUpstream, toolwatch } from './contestants.ts'
import { calls, type Measured } from './load.ts'

const LOAD = { count: 500, atOnce: 32 }
const WARMING_ROUNDS = 20
const ROUNDS = 150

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
  return {
    action,
    agent: 'bench',
    per_minute: action === 'limit' ? 1 : null,
    ...KINDS[at % KINDS.length]?.(at),
  }
}

/**
 * Two Agents of one engine take turns, and no rule binds one of them: its Calls take the path that
 * they would with no rules at all. Two engines differ by more than the rules cost.
 */
async function compare(transport: 'http' | 'stdio', count: number): Promise<Target> {
  await using stack = new AsyncDisposableStack()
  const engine = await startToolwatch(stack)
  const { invoke } = engine
  const upstream = await startUpstream(stack, transport)
  const ruled = await toolwatch(stack, upstream, { engine, name: `${count} rules` })
  const { token } = await invoke('agents.add', { name: 'free', sources: ['bench 0'] })
  const client = await connectClient(stack, { url: `${engine.url}/mcp`, token })
  const free = { ...ruled, name: 'No rules', client }
  await invoke('agents.add', { name: 'other' })
  await invoke('hosts.add', { name: 'other' })
  for (let at = 0; at < count; at++) await invoke('rules.add', ruleNumber(at))
  equal((await invoke('rules.list', {})).rules.length, count)

  await interleaved([free, ruled], WARMING_ROUNDS, (one) => calls(one, LOAD))
  const results = await interleaved([free, ruled], ROUNDS, (one) => calls(one, LOAD))
  await ruled.verify?.()

  const values = (one: Contestant, key: keyof Measured): number[] =>
    results.get(one)?.map((result) => result[key]) ?? []
  const work = `${count} rules that do not match, ${transport} upstream`
  printTable(
    work,
    ['Agent', 'Per second', 'CPU each, µs'],
    [free, ruled].map((one) => [
      one.name,
      withSpread(values(one, 'perSecond')),
      withSpread(values(one, 'cpuMicroseconds')),
    ]),
  )
  const without = values(free, 'cpuMicroseconds')
  const ratios = values(ruled, 'cpuMicroseconds').map((cpu, at) => cpu / (without[at] ?? NaN))
  return { work, of: 'the CPU with none', ratio: median(ratios), atMost: 1.05 }
}

export async function unmatchedRules(): Promise<Target[]> {
  return [await compare('http', 100), await compare('stdio', 100)]
}
