import { HELD } from './held.ts'
import { RULES } from './rules.ts'
import { SANDBOX } from './sandbox.ts'
import { TEAM } from './team.ts'

/** Takes format 4 to format 5. Once released, this text never changes. */
export const FORMAT_5 = [RULES, HELD, SANDBOX, TEAM].join('')
