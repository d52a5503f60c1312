import { type ReactNode, useMemo } from 'react'
import { Link } from 'wouter'
import type { Rule, RuleBearing } from '../../../shared/contract/rules.ts'
import { RULE_ACTIONS } from '../../../shared/rules.ts'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { Tag } from '../../components/badges.tsx'
import type { Column } from '../../components/data-table.tsx'
import { useEngine } from '../../services/engine.ts'
import { useRules } from '../../services/reads.ts'
import { ACTION_LOOKS } from './looks.ts'

type ToolId = Pick<RuleBearing, 'source_id' | 'native_tool_name'>

export interface Bearing {
  rule: Rule
  /** It matches every Call of the Tool. */
  always: boolean
}

function keyOf({ source_id, native_tool_name }: ToolId): string {
  return `${source_id}/${native_tool_name}`
}

/** What is certain comes first, and then what wins. A limit seldom stops a Call, so it comes last. */
function byWeight(a: Bearing, b: Bearing): number {
  const isLimit = ({ rule }: Bearing): number => Number(rule.action === 'limit')
  const rank = ({ rule }: Bearing): number => RULE_ACTIONS.indexOf(rule.action)
  return isLimit(a) - isLimit(b) || Number(b.always) - Number(a.always) || rank(a) - rank(b)
}

/** Gives the rules that bear on a Tool, for one Agent or for any. Undefined while there are no rules. */
export function useBearing(agent?: string): ((tool: ToolId) => Bearing[]) | undefined {
  const rules = useRules().data?.rules
  const enabled = rules?.some(({ agent_id }) => !agent || (agent_id ?? agent) === agent) ?? false
  const { data } = useEngine('rules.bearing', { agent }, ['rules', 'catalog'], { enabled })
  return useMemo(() => {
    if (!enabled) return undefined
    const byId = new Map(rules?.map((rule) => [rule.id, rule]))
    const byTool = new Map(data?.tools.map((tool) => [keyOf(tool), tool.rules]))
    return (tool) =>
      (byTool.get(keyOf(tool)) ?? [])
        .flatMap(({ id, always }) => {
          const rule = byId.get(id)
          return rule ? { rule, always: always && (rule.agent_id ?? agent) === agent } : []
        })
        .toSorted(byWeight)
  }, [agent, data, enabled, rules])
}

function RuleCell({ bearings }: { bearings: Bearing[] }): ReactNode {
  const [first] = bearings
  if (!first) return null
  const look = ACTION_LOOKS[first.rule.action]
  return (
    // The table is one tab stop, and the Tool's pane in the Catalog has the same links.
    <Link to={`/rules/${first.rule.id}`} tabIndex={-1}>
      <Tag
        tone={look.tone}
        icon={look.icon}
        title={bearings.map(({ rule }) => ruleSentence(rule)).join('\n')}
      >
        {first.always ? look.always : look.sometimes}
        {bearings.length > 1 && ` +${bearings.length - 1}`}
      </Tag>
    </Link>
  )
}

/** A column for a table of Tools, or none while there are no rules. */
export function useRuleColumn<Row extends ToolId>(agent?: string): Column<Row>[] {
  const bearingOn = useBearing(agent)
  return useMemo(
    () =>
      bearingOn
        ? [
            {
              header: 'Rule',
              width: 104,
              cell: (tool: Row) => <RuleCell bearings={bearingOn(tool)} />,
            },
          ]
        : [],
    [bearingOn],
  )
}
