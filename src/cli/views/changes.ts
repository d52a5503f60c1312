import { titleOf } from '../../shared/catalog-items.ts'
import type { CatalogDiff, Change, Impact } from '../../shared/contract/history.ts'
import { revealed } from '../../shared/invisible.ts'
import { changeSummary, reliabilityText } from '../../shared/words/changes.ts'
import { fields } from '../table.ts'
import { line, lines, paint, type Text } from '../text.ts'

const SIGNS = { added: '+', removed: '-', changed: '~' }

export function changeText(change: Change): Text {
  const name = revealed(change.type === 'tool' ? change.name : titleOf(change)).replaceAll(
    /\s/g,
    ' ',
  )
  return lines(
    line(`${SIGNS[change.kind]} `, paint('strong', name), `  ${change.kind}`),
    ...change.changes.map(({ breaking, message }) =>
      line('    ', breaking ? paint('bad', 'Breaking: ') : '', message),
    ),
    change.invisible_characters && paint('warn', '    Holds invisible characters.'),
  )
}

export function diffSummary(diff: CatalogDiff): Text {
  const breaking = diff.breaking > 0 ? paint('bad', ` (${diff.breaking} breaking)`) : ''
  return line(changeSummary(diff), breaking)
}

export function impactText({ agents, renamed, before, after }: Impact): Text {
  return fields({
    'Agents affected': agents.map(({ name }) => name).join(', ') || 'none',
    'Model names changed':
      renamed.map((tool) => `${tool.before} → ${tool.after}`).join('\n') || 'none',
    'Success before': reliabilityText(before),
    'Success after': reliabilityText(after),
  })
}
