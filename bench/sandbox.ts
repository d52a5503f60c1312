import { equal } from 'node:assert/strict'
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { openDirect } from '../src/main/engine/live/direct/session.ts'
import { treeOf } from '../src/main/engine/upstream/processes/process-tree.ts'
import type { Sandbox } from '../src/shared/contract/target.ts'
import { interleaved, median, printTable, type Target, withSpread } from './support/figures.ts'
import { ROOT, scratchFolder } from './support/processes.ts'
import { timed } from './support/timing.ts'

const ROUNDS = 9
const CALLS = 300
const SERVER = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')

/** Pages that several processes share are divided among them. */
async function childrenMib(): Promise<number> {
  const sizes = (await treeOf(process.pid)).slice(1).map((pid) => {
    try {
      return Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1])
    } catch {
      return 0
    }
  })
  return sizes.reduce((sum, kib) => sum + kib, 0) / 1024
}

async function measure(folder: string, grants: Sandbox | undefined): Promise<number[]> {
  const command = { command: process.execPath, args: [SERVER, folder], env: {}, cwd: folder }
  const session = openDirect({
    target: { type: 'stdio', ...command, sandbox: grants },
    env: process.env,
  })
  async function callMs(tool: string, args: object): Promise<number> {
    const times: number[] = []
    const call = async (): Promise<void> =>
      equal((await session.call(tool, JSON.stringify(args))).outcome, 'succeeded')
    while (times.length < CALLS) times.push(await timed(call))
    return median(times)
  }
  try {
    const path = join(folder, 'note.txt')
    return [
      await timed(() => session.list('tools')),
      await childrenMib(),
      await callMs('write_file', { path, content: 'hello' }),
      await callMs('read_text_file', { path }),
    ]
  } finally {
    await session.close()
  }
}

export async function sandbox(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const [folder, others] = [scratchFolder(stack), scratchFolder(stack)]
  const granting = (count: number): Sandbox => {
    const allow_read = Array.from({ length: count - 1 }, (_, at) => join(others, String(at)))
    for (const path of allow_read) mkdirSync(path, { recursive: true })
    return { allow_read, allow_write: [folder], allow_hosts: [] }
  }
  const counts = [0, 5, 50]
  const results = await interleaved(counts, ROUNDS, (count) =>
    measure(folder, count === 0 ? undefined : granting(count)),
  )
  const columns = ['Start to Tool list, ms', 'Memory, MiB', 'Write, ms', 'Read, ms']
  printTable(
    'The filesystem server',
    ['Sandbox', ...columns],
    [...results].map(([count, rounds]) => [
      count === 0 ? 'None' : `${count} grants`,
      ...columns.map((_, at) => withSpread(rounds.map((round) => round[at] ?? NaN))),
    ]),
  )
  return []
}
