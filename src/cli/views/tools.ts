import type { Source } from '../../shared/contract/sources.ts'
import type { Tool } from '../../shared/contract/tools.ts'
import { needsExtended, obstacleTo, TOOL_STATE } from '../../shared/tool-states.ts'
import { NEEDS_CLIENT, toolWaitsForClient } from '../../shared/words/sessions.ts'
import { table } from '../table.ts'
import { paint, type Text } from '../text.ts'

function stateOf({ state }: Tool, source: Source | undefined): Text {
  if (toolWaitsForClient(state, source)) return paint('faint', NEEDS_CLIENT.label.toLowerCase())
  const tone = state === 'active' ? 'good' : state === 'incompatible' ? 'bad' : 'warn'
  return paint(tone, TOOL_STATE[state].label.toLowerCase())
}

/** Why an endpoint does not offer the Tool, else the first line of its description. */
function remarkOn(tool: Tool): string | undefined {
  const { reason_details: reasons, warnings } = tool
  const obstacle = obstacleTo({ reasons, warnings }, false)
  if (!obstacle) return tool.description?.trim().split('\n', 1)[0]
  const said = (reasons.length > 0 ? reasons : [obstacle]).map(({ message }) => message).join(' ')
  return needsExtended(tool) ? `The extended contract would offer it. ${said}` : said
}

export function toolTable(tools: Tool[], sources: Source[] = []): Text {
  const byId = new Map(sources.map((source) => [source.source_id, source]))
  return table(tools, [
    { title: 'Source', cell: (tool) => tool.source_name },
    { title: 'Native name', cell: (tool) => tool.native_tool_name },
    { title: 'Model name', cell: (tool) => tool.model_tool_name },
    { title: 'State', cell: (tool) => stateOf(tool, byId.get(tool.source_id)) },
    { title: 'About', cell: remarkOn },
  ])
}
