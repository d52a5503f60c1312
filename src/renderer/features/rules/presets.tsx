import { Switch } from '@mantine/core'
import type { ReactNode } from 'react'
import { presetRule, RULE_PRESETS, type RulePreset } from '../../../shared/rules.ts'
import { TextLink } from '../../components/link.tsx'
import { Section } from '../../components/page.tsx'
import { useAction } from '../../services/engine.ts'
import { useRules } from '../../services/reads.ts'
import classes from './rules.module.css'

interface PresetSwitchProps {
  preset: RulePreset
  /** For every Agent and the Playground unless given. */
  agentId?: string
  /** In place of the preset's meaning. */
  describe?: (on: boolean) => ReactNode
}

/** A preset is an ordinary rule, which this adds and removes. */
export function PresetSwitch({ preset, agentId, describe }: PresetSwitchProps): ReactNode {
  const rules = useRules().data?.rules
  const add = useAction('rules.add')
  const remove = useAction('rules.remove')
  const [own, forAll] = [agentId ?? null, null].map((id) => presetRule(rules ?? [], preset, id))
  // One Agent's switch must not lift the rule for all the others.
  const inherited = agentId === undefined ? undefined : forAll
  const on = (own ?? inherited) !== undefined
  return (
    <Switch
      className={inherited && classes.inherited}
      label={preset.label}
      description={
        inherited ? (
          <>
            Already on, by <TextLink to={`/rules/${inherited.id}`}>a rule for every Agent</TextLink>
            .
          </>
        ) : (
          (describe?.(on) ?? preset.meaning)
        )
      }
      checked={on}
      disabled={rules === undefined || inherited !== undefined}
      onChange={() =>
        own ? remove.mutate({ id: own.id }) : add.mutate({ ...preset.rule, agent: agentId })
      }
    />
  )
}

export function Presets({ agentId }: { agentId?: string }): ReactNode {
  const forAll = 'For every Agent and the Playground. Each Agent has the same on its own page.'
  return (
    <Section title="Presets" description={agentId === undefined && forAll}>
      {Object.values(RULE_PRESETS).map((preset) => (
        <PresetSwitch key={preset.label} preset={preset} agentId={agentId} />
      ))}
    </Section>
  )
}
