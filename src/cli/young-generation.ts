import { MIB } from '../shared/limits.ts'

const ENOUGH_BYTES = 16 * MIB

/**
 * Under load V8 grows its young generation to 128 MiB, though no Call lives long. Its limit can be
 * set only at start-up, but its growth at any time: call this now and then while there is work.
 */
export function capYoungGeneration(): void {
  const v8 = process.getBuiltinModule('node:v8')
  const young = v8.getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')
  const factor = (young?.space_size ?? 0) < ENOUGH_BYTES ? 2 : 1
  v8.setFlagsFromString(`--semi-space-growth-factor=${factor}`)
}
