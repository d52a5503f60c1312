import { median } from '../support/figures.ts'
import { cpuMicroseconds } from '../support/processes.ts'
import type { Contestant } from './contestants.ts'

export interface Measured {
  perSecond: number
  cpuMicroseconds: number
  p50Ms: number
}

export interface Load {
  count: number
  atOnce?: number
  /** Of the result's text. */
  bytes?: number
  /** Of the arguments' text. */
  sentBytes?: number
  progressToken?: boolean
}

/** A closed loop: each of `atOnce` callers sends its next request when the last is answered. */
async function measure(
  { pid }: Contestant,
  { count, atOnce = 1 }: Load,
  request: (at: number) => Promise<void>,
): Promise<Measured> {
  const times: number[] = []
  let next = 0
  async function caller(): Promise<void> {
    while (next < count) {
      const started = performance.now()
      await request(next++)
      times.push(performance.now() - started)
    }
  }
  const [cpu, started] = [cpuMicroseconds(pid), performance.now()]
  await Promise.all(Array.from({ length: atOnce }, caller))
  return {
    perSecond: (count / (performance.now() - started)) * 1000,
    cpuMicroseconds: (cpuMicroseconds(pid) - cpu) / count,
    p50Ms: median(times),
  }
}

/** Every Call has its own text, and its answer is checked. */
export function calls(contestant: Contestant, load: Load): Promise<Measured> {
  const { client, echoNames } = contestant
  const { sentBytes = 200, bytes } = load
  return measure(contestant, load, async (at) => {
    const text = `Call ${++contestant.calls} of the benchmark. `.padEnd(
      sentBytes,
      'Some ordinary words follow. ',
    )
    const answer = await client.request('tools/call', {
      name: echoNames[at % echoNames.length],
      arguments: { text, bytes },
      _meta: load.progressToken ? { progressToken: contestant.calls } : undefined,
    })
    const returned = answer.result?.content?.[0]?.text
    if (returned?.length !== (bytes ?? sentBytes) || !returned.startsWith(text)) {
      throw new Error(
        `${contestant.name} answered wrongly: ${JSON.stringify(answer).slice(0, 300)}`,
      )
    }
  })
}

export function lists(contestant: Contestant, count: number, tools: number): Promise<Measured> {
  return measure(contestant, { count }, async () => {
    const listed = (await contestant.client.request('tools/list', {})).result?.tools?.length
    if (listed !== tools) throw new Error(`${contestant.name} listed ${listed} of ${tools} Tools`)
  })
}
