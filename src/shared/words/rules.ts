import type { RuleTrial } from '../contract/rules.ts'
import type { RuleClauses, RuleEffect } from '../rules.ts'
import { counted, formatCount, listed } from '../text.ts'

interface NamedRule extends RuleClauses {
  agent_name: string | null
  source_name: string | null
}

const RULE_EFFECT: Record<RuleEffect, string> = {
  read: 'read',
  create: 'create',
  update: 'update',
  delete: 'delete',
  execute: 'execute',
  send: 'send',
  unknown: 'have an unknown Effect',
  changes: 'change something',
}

function toolsOf({ tool, source_name: source }: NamedRule): string {
  if (tool === null) return source === null ? '' : ` to ${source}`
  return ` to ${tool}${source === null ? '' : ` of ${source}`}`
}

/** What follows "Calls": "by cursor to delete_* of github that may delete, where /path is /etc/*". */
function conditionsOf(rule: NamedRule): string {
  const effects = rule.effects.map((effect) => RULE_EFFECT[effect])
  const does = [
    effects.length > 0 &&
      `may ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(effects)}`,
    rule.repeat && 'repeat a Call whose Outcome is unknown',
  ].filter((words) => words !== false)
  const values = rule.arguments.map(
    ({ pointer, glob }) => `${pointer || 'the JSON of the arguments'} matches "${glob}"`,
  )
  return [
    rule.agent_name === null ? '' : ` by ${rule.agent_name}`,
    toolsOf(rule),
    does.length > 0 ? ` that ${listed(does)}` : '',
    values.length > 0 ? ` where ${listed(values)}` : '',
  ].join('')
}

/** A rule as one sentence, with no full stop: "Ask before Calls by cursor that may delete". */
export function ruleSentence(rule: NamedRule): string {
  const conditions = conditionsOf(rule)
  const calls = conditions ? `Calls${conditions}` : 'all Calls'
  if (rule.action === 'deny') return `Deny ${calls}`
  if (rule.action === 'ask') return `Ask before ${calls}`
  const each = rule.agent_name === null ? 'each Agent ' : ''
  return `Allow ${each}at most ${counted(rule.per_minute ?? 0, 'Call')} a minute${conditions}`
}

export function trialSentence({ matched, total, over_limit: over }: RuleTrial): string {
  const match = `It matches ${formatCount(matched)} of ${counted(total, 'recorded Call')}`
  return over === null ? `${match}.` : `${match}, and would have blocked ${formatCount(over)}.`
}

/** What a trial's counts leave out. */
export function trialCaveats(
  { undecided, counted_since: since }: RuleTrial,
  formatTime: (time: string) => string,
): string[] {
  return [
    undecided > 0 &&
      `${counted(undecided, 'more Call')} may match: the arguments were cut, masked or not kept.`,
    since !== null && `Only the Calls since ${formatTime(since)} are counted.`,
  ].filter((caveat) => caveat !== false)
}
