import type { Rule, RuleBearing, RuleTrial } from '../../shared/contract/rules.ts'
import { counted, formatCount } from '../../shared/text.ts'
import { ruleSentence, trialCaveats, trialSentence } from '../../shared/words/rules.ts'
import { table } from '../table.ts'
import { lines, paint, type Text } from '../text.ts'
import { localTime } from '../time.ts'
import { callTable } from './recorded-calls.ts'

export function ruleTable(rules: readonly Rule[]): Text {
  if (rules.length === 0) return 'No rules. Add one with: toolwatch rule add'
  return table(rules, [
    { title: 'Id', cell: (rule) => rule.id },
    // As styled text, which is never cut: a lost condition would change the meaning.
    { title: 'Rule', cell: (rule) => lines(ruleSentence(rule)) },
  ])
}

export function addedView(
  rule: Rule,
  before: readonly Rule[],
  tools: readonly RuleBearing[],
): Text {
  const isNew = !before.some(({ id }) => id === rule.id)
  const borne = tools.flatMap((tool) => tool.rules)
  const hidden = rule.action === 'deny' ? borne.filter(({ always }) => always).length : 0
  return lines(
    `${isNew ? 'Added' : 'There is already'} rule ${rule.id}: ${ruleSentence(rule)}.`,
    hidden > 0 && `It takes ${counted(hidden, 'Tool')} off the lists of the Agents that it binds.`,
    rule.tool !== null &&
      borne.length === 0 &&
      paint(
        'warn',
        'No Tool has such a native name now, so check the glob. The rule holds if one appears.',
      ),
  )
}

export function trialView(trial: RuleTrial): Text {
  const { calls, matched } = trial
  return lines(
    trialSentence(trial),
    ...trialCaveats(trial, localTime).map((caveat) => paint('warn', caveat)),
    calls.length > 0 && lines('', callTable({ calls, next_cursor: null, retained_since: null })),
    calls.length > 0 &&
      matched > calls.length &&
      paint(
        'faint',
        `These are the newest ${formatCount(calls.length)}: raise --limit to see more.`,
      ),
  )
}
