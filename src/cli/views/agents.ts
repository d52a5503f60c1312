import type { Agent, NameChange } from '../../shared/contract/agents.ts'
import type { Source } from '../../shared/contract/sources.ts'
import { table } from '../table.ts'
import { lines, paint, type Text } from '../text.ts'
import { relativeTime } from '../time.ts'

export function agentTable(agents: Agent[], sources: Source[]): Text {
  if (agents.length === 0) return 'No Agents yet. Make one with: toolwatch agent add NAME'
  const names = new Map(sources.map((source) => [source.source_id, source.source_name]))
  return table(agents, [
    { title: 'Agent', cell: (agent) => agent.name },
    { title: 'Tools', cell: (agent) => agent.offered_tool_count },
    {
      title: 'Last seen',
      cell: (agent) => (agent.last_seen_at ? relativeTime(agent.last_seen_at) : 'never'),
    },
    {
      title: 'Sources',
      cell: (agent) => agent.source_ids.map((id) => names.get(id) ?? id).join(', ') || null,
    },
  ])
}

export function nameChangeTable(changes: NameChange[]): Text {
  return table(changes, [
    { title: 'Source', cell: (change) => change.source_name },
    { title: 'Was', cell: (change) => change.old_name },
    { title: 'Is now', cell: (change) => change.new_name },
  ])
}

export function shownOnce(headline: string, token: string): Text {
  return lines(`${headline} Copy the token now; it is not shown again:`, '', paint('strong', token))
}
