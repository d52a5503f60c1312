import { CATALOG } from './catalog.ts'
import { PLAYGROUND } from './playground.ts'
import { TRAFFIC } from './traffic.ts'

/** Takes format 3 to format 4. Once released, this text never changes. */
export const FORMAT_4 = [TRAFFIC, CATALOG, PLAYGROUND].join('')
