import type { ReactNode } from 'react'
import { RULE_PRESETS, stopsEveryRepeat } from '../../../shared/rules.ts'
import { listed } from '../../../shared/text.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAgents, useRules } from '../../services/reads.ts'
import { PresetSwitch } from './presets.tsx'
import { RuleLinks } from './rule-links.tsx'

/**
 * Offers the `--repeat` rule beside unknown Outcomes: those of one Agent or, without `agentId`, of
 * any. The Playground and a removed Agent can be bound only by the rule for all.
 */
export function RepeatOffer({ agentId }: { agentId?: string }): ReactNode {
  const agent = useAgents().data?.agents.find(({ id }) => id === agentId)
  const repeatRules = (useRules().data?.rules ?? []).filter(stopsEveryRepeat)
  const denying = repeatRules.find(
    ({ action, agent_id }) => action === 'deny' && (agent_id === null || agent_id === agent?.id),
  )
  if (denying)
    return (
      <div>
        Repeats are already refused: <RuleLinks ids={[denying.id]} />
      </div>
    )
  const who = agent?.name ?? 'an Agent'
  const covered = agent ? [] : repeatRules.flatMap(({ agent_name }) => agent_name ?? [])
  const soFar = covered.length > 0 ? ` So far it is on only for ${listed(covered)}.` : ''
  return (
    <PresetSwitch
      preset={RULE_PRESETS.ask_before_repeat}
      agentId={agent?.id}
      describe={(on) => (
        <Untrusted
          text={
            on
              ? `On. If ${who} makes the same Call again, it waits for your answer.`
              : `Off. If ${who} makes the same Call again, it may run twice.${soFar}`
          }
        />
      )}
    />
  )
}
