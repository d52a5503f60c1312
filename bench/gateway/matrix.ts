import { MODERN_REVISION } from '../../src/mcp/eras.ts'
import { KIB, MIB } from '../../src/shared/limits.ts'
import type { Target } from '../support/figures.ts'
import { type Contestant, startUpstream, toolwatch } from './contestants.ts'
import { BUSY } from './index.ts'
import { calls, type Load } from './load.ts'
import { race } from './race.ts'

const OLD = '2025-06-18'

/** Toolwatch against itself: no era, transport, size or number of Sources may be a slow path. */
export async function matrix(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const eras: Contestant[] = []
  for (const transport of ['http', 'stdio'] as const) {
    for (const revision of [OLD, MODERN_REVISION]) {
      const upstream = await startUpstream(stack, transport, { revision })
      for (const modern of [false, true]) {
        const name = `Agent ${modern ? MODERN_REVISION : OLD}, ${transport} ${revision}`
        eras.push(await toolwatch(stack, upstream, { name, modern }))
      }
    }
  }
  await race('Eras and transports, 32 at once', eras, (one) => calls(one, BUSY))

  const upstream = await startUpstream(stack, 'http')
  const loads = new Map<Contestant, Load>()
  for (const sources of [1, 10, 100]) {
    loads.set(await toolwatch(stack, upstream, { name: `Sources: ${sources}`, sources }), BUSY)
  }
  for (const [size, count] of [
    [4 * KIB, 3000],
    [64 * KIB, 400],
    [MIB, 40],
  ] as const) {
    const name = `${size / KIB} KiB each way, 100 Sources`
    loads.set(await toolwatch(stack, upstream, { name, sources: 100 }), {
      count,
      atOnce: 8,
      sentBytes: size,
    })
  }
  await race('Sources and sizes', [...loads.keys()], (one) => calls(one, loads.get(one) ?? BUSY))
  return []
}
