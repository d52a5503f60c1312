import type { Rule } from '../../../../shared/contract/rules.ts'
import type { Instant, Reason } from '../../../../shared/domain.ts'
import type { RuleAction } from '../../../../shared/rules.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { ruleSentence } from '../../../../shared/words/rules.ts'
import type { Calls } from '../../live/calls/calls.ts'
import type { CatalogEntry } from '../../tenant/catalog/catalog.ts'
import type { AdmissionFacts } from '../../tenant/offers/admission.ts'
import type { RuleRecord, ToolRules } from '../../tenant/rules/matching.ts'
import { judgeRecorded, type TrialDeps } from '../rules/recorded.ts'
import { idsOf } from '../tally/call-ranges.ts'

export interface RulingDeps extends TrialDeps {
  calls: Pick<Calls, 'limits'>
}

/** What the rules made of a Tool at one moment. *Why* knows no arguments. */
export interface Ruling {
  facts: Pick<AdmissionFacts, 'rules' | 'overLimit'>
  rules: { rule: Rule; always: boolean; usedUp: boolean }[]
}

function rulingOf(
  deps: RulingDeps,
  bearing: ToolRules | undefined,
  usedUp: readonly RuleRecord[],
): Ruling {
  const { all = [], always = [] } = bearing ?? {}
  return {
    facts: { rules: always, overLimit: usedUp.some((rule) => always.includes(rule)) },
    rules: all.map((rule) => ({
      rule: deps.rules.view(rule),
      always: always.includes(rule),
      usedUp: usedUp.includes(rule),
    })),
  }
}

export function presentRuling(
  deps: RulingDeps,
  agentId: string,
  tool: CatalogEntry | undefined,
): Ruling {
  const bearing = tool && deps.rules.bearingOn(agentId, tool)
  const usedUp = bearing?.all.filter((rule) => deps.calls.limits.exhausted(agentId, [rule])) ?? []
  return rulingOf(deps, bearing, usedUp)
}

/** By the Calls on record in the minute before. */
async function wasUsedUp(
  deps: RulingDeps,
  rule: RuleRecord,
  agentId: string,
  at: Instant,
): Promise<boolean> {
  if (rule.per_minute === null) return false
  const minute = idsOf({ since: Math.max(at - MINUTE + 1, rule.createdAt), until: at + 1 })
  let left = rule.per_minute
  await judgeRecorded(deps, { ...rule, agent_id: agentId }, minute, ({ matches, sent }) => {
    if (matches && sent) left--
    return left > 0
  })
  return left === 0
}

export async function pastRuling(
  deps: RulingDeps,
  agentId: string,
  tool: CatalogEntry | undefined,
  at: Instant,
): Promise<Ruling> {
  const bearing = tool && deps.rules.at(at).bearingOn(agentId, tool)
  const usedUp = []
  for (const rule of bearing?.all ?? [])
    if (await wasUsedUp(deps, rule, agentId, at)) usedUp.push(rule)
  return rulingOf(deps, bearing, usedUp)
}

export interface Wording {
  name: string
  label: string
  yes: string
  no: string
  fix: string
  ruleIds?: string[]
}

const NAMED_RULES = 5

function named(rules: Ruling['rules']): string {
  const sentences = rules
    .slice(0, NAMED_RULES)
    .map(({ rule }) => `Rule ${rule.id}: ${ruleSentence(rule)}.`)
  const more = rules.length - sentences.length
  return [...sentences, ...(more > 0 ? [`And ${more} more.`] : [])].join(' ')
}

function idsIn(rules: Ruling['rules']): string[] {
  return rules.map(({ rule }) => rule.id)
}

/** A step appears only where a rule with its action bears on the Tool. */
export function ruleWordings({ rules }: Ruling): Partial<Record<Reason, Wording>> {
  const withAction = (action: RuleAction): Ruling['rules'] =>
    rules.filter(({ rule }) => rule.action === action)
  /** The rules that decide every Call, or else all that may decide one. */
  const deciding = (
    all: Ruling['rules'],
    decides: (one: Ruling['rules'][0]) => boolean,
  ): Ruling['rules'] => (all.some(decides) ? all.filter(decides) : all)

  const denials = deciding(withAction('deny'), ({ always }) => always)
  const limits = deciding(withAction('limit'), ({ always, usedUp }) => always && usedUp)
  const asks = deciding(withAction('ask'), ({ always }) => always)
  const usedUp = limits.filter((one) => one.usedUp)
  return {
    ...(denials.length > 0 && {
      rule: {
        name: 'not_denied',
        label: 'No rule denies it',
        yes: `Depends on the Call. ${named(denials)}`,
        no: named(denials),
        fix: `Remove or narrow rule ${idsIn(denials).join(', ')}.`,
        ruleIds: idsIn(denials),
      },
    }),
    ...(limits.length > 0 && {
      rate_limited: {
        name: 'within_limit',
        label: 'No limit is used up',
        yes:
          usedUp.length > 0
            ? `Depends on the Call: a limit on some Calls is used up. ${named(usedUp)}`
            : `There is room. ${named(limits)}`,
        no: named(limits),
        fix: `Wait up to a minute, or raise the limit of rule ${idsIn(limits).join(', ')}.`,
        ruleIds: idsIn(limits),
      },
    }),
    ...(asks.length > 0 && {
      declined: {
        name: 'not_held',
        label: 'A held Call can be allowed',
        yes: `${asks[0]?.always ? 'Every Call is held until you answer.' : 'Depends on the Call: some are held until you answer.'} ${named(asks)}`,
        no: '',
        fix: '',
        ruleIds: idsIn(asks),
      },
    }),
  }
}
