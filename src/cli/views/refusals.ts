import type { Refusal } from '../../shared/contract/sandbox.ts'
import type { Source } from '../../shared/contract/sources.ts'
import { GRANTS } from '../../shared/targets/sandbox.ts'
import { commandLine } from '../../shared/text.ts'
import { GRANT_WORDS } from '../../shared/words/sandbox.ts'
import { table } from '../table.ts'
import { lines, type Text } from '../text.ts'

export function refusalsView({ source_name }: Source, refusals: Refusal[] = []): Text | false {
  if (refusals.length === 0) return false
  return lines(
    '',
    table(refusals, [
      {
        title: 'Refused by the sandbox',
        cell: ({ kind, subject }) => `${GRANT_WORDS[kind].doing} ${subject}`,
      },
      {
        title: 'Allowed by',
        cell: ({ kind, grant }) => grant && commandLine(GRANTS[kind].flag, [grant]),
      },
    ]),
    refusals.some(({ grant }) => grant) &&
      `To allow one, add its option to: ${commandLine('toolwatch', ['connection', 'edit', source_name])}`,
  )
}
