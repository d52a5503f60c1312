import type { Change } from '../../../../shared/contract/apply.ts'
import type { ExportedRule } from '../../../../shared/contract/backup.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { counted } from '../../../../shared/text.ts'
import { ruleSentence } from '../../../../shared/words/rules.ts'
import { folded } from '../../tenant/names.ts'
import type { RuleRecord } from '../../tenant/rules/matching.ts'
import type { Fault } from '../clients/exported/read.ts'
import { type Ids, keyOf, rulesByKey, sentenceOf, termsOf } from '../clients/exported/rules.ts'
import type { AgentsPart } from './agents.ts'
import { faultsIn } from './file.ts'
import type { Part, Planning } from './part.ts'

interface RulesPart extends Part {
  /** In one step, before each removed Agent would have all rules arranged anew. */
  remove: () => void
  /** In one step, once their Agents and Sources are there. */
  add: () => void
}

/** An Agent that is still to be added has no id yet, so its name stands for one. */
function idsNow({ deps: { agents }, matches }: Planning): Ids {
  const ids = new Map(
    [...agents.all(), agents.playground].map(({ id, name }) => [folded(name), id]),
  )
  return {
    agent: (name) => ids.get(folded(name)) ?? `new ${folded(name)}`,
    source: (name) => matches.get(folded(name))?.source.id,
  }
}

function changeOf(action: Change['action'], name: string): Change {
  return { kind: 'rule', action, name, details: [] }
}

/**
 * The rules of a Tool Host and of the spared Agents are this machine's own, and stay. Whatever the
 * file says of rules, a removed Agent takes its own along.
 */
export function planRules(planning: Planning, { spared, steps }: AgentsPart): RulesPart {
  const { deps, file, home, prune } = planning
  const { rules, sources } = deps
  const ids = idsNow(planning)
  const present = rulesByKey(rules, home)
  const wanted = new Set<string>()
  const added: ExportedRule[] = []
  const faults: Fault[] = []
  for (const [at, rule] of (file.rules ?? []).entries()) {
    const terms = termsOf(rule, ids)
    const key = terms && keyOf(terms, home)
    if (!key || wanted.has(key)) continue
    wanted.add(key)
    if (present.has(key)) continue
    faults.push(...faultsIn(['rules', at], () => rules.assertValid(terms)))
    added.push(rule)
  }
  const isOwn = ({ agent_id: agent, source_id: source }: RuleRecord): boolean =>
    spared.has(agent ?? '') || sources.get(source ?? '')?.kind === 'sdk'
  const leaving = new Set(
    steps.flatMap(({ change, id }) => (id && change.action === 'remove' ? [id] : [])),
  )
  // A file with no list of rules, such as one of format 1, says nothing of them.
  const others = [...present]
    .flatMap(([key, same]) => (wanted.has(key) ? [] : same))
    .filter((it) => leaving.has(it.agent_id ?? '') || (file.rules && !isOwn(it)))
  const removed = prune ? others : []
  if (added.length > 0 && rules.all().length - removed.length + added.length > LIMITS.rules) {
    const message = `With those that are here, these are more than ${counted(LIMITS.rules, 'rule')}`
    faults.push({ place: ['rules'], message })
  }
  if (faults.length > 0) throw file.refusal(faults)

  const nameOf = (rule: RuleRecord): string => ruleSentence(rules.view(rule))
  return {
    steps: [
      ...added.map((rule) => ({ change: changeOf('add', sentenceOf(rule)), id: null })),
      ...removed.map((rule) => ({ change: changeOf('remove', nameOf(rule)), id: rule.id })),
    ],
    kept: prune
      ? []
      : others.map((it) => ({ kind: 'rule', name: nameOf(it), reason: 'not_pruned' })),
    remove: () => rules.change([], removed),
    add() {
      const saved = idsNow(planning)
      rules.change(added.flatMap((rule) => termsOf(rule, saved) ?? []))
    },
  }
}
