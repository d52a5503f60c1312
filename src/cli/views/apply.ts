import type { ApplyResult, Change } from '../../shared/contract/apply.ts'
import { counted } from '../../shared/text.ts'
import {
  CHANGE_ACTION,
  CHANGE_KIND,
  keptLine,
  missingLine,
  newAgents,
  oneLine,
  targetLines,
} from '../../shared/words/apply.ts'
import { line, lines, paint, type Text, type TextTone } from '../text.ts'

const TONES: Record<Change['action'], TextTone> = { add: 'good', update: 'warn', remove: 'bad' }

/** Never a table, which would cut the command that is about to be trusted. */
function changeView({ action, kind, name, details, target }: Change): Text {
  return lines(
    line(
      paint(TONES[action], `${CHANGE_ACTION[action]} ${CHANGE_KIND[kind]} `),
      paint('strong', oneLine(name)),
    ),
    ...(target ? targetLines(target) : []).map((text) => `    ${text}`),
    ...details.map((detail) => `  - ${oneLine(detail)}`),
  )
}

function section(heading: string, items: string[]): Text | false {
  return items.length > 0 && lines(heading, ...items.map((item) => `  ${item}`), '')
}

function missingView({ missing }: ApplyResult): Text | false {
  return section(
    'Values to give, with `toolwatch connection edit NAME` or as a variable where Toolwatch starts:',
    missing.map((value) => `${value.connection}: ${missingLine(value)}`),
  )
}

export function previewView(preview: ApplyResult, last: string): Text {
  const { changes, kept, cuts } = preview
  const prunable = kept.some(({ reason }) => reason === 'not_pruned')
  return lines(
    changes.length > 0 && lines(...changes.map(changeView), ''),
    section(
      `Not in the file, and staying${prunable ? ' without --prune' : ''}:`,
      kept.map(keptLine),
    ),
    missingView(preview),
    cuts && paint('warn', cuts),
    last,
  )
}

export function appliedView(result: ApplyResult): Text {
  return lines(
    missingView(result),
    section(
      'New Agents, which get a token from `toolwatch agent rotate NAME`, `agent invite NAME` or `connect CLIENT --agent NAME`:',
      newAgents(result.changes).map(oneLine),
    ),
    `Applied ${counted(result.changes.length, 'change')}.`,
  )
}
