import {
  IconBolt,
  IconBook,
  IconBraces,
  IconMessage,
  IconRobot,
  IconServer,
  IconTool,
} from '@tabler/icons-react'
import type { Icon } from '@tabler/icons-react'
import { TYPE_WORDS } from '../../shared/catalog-items.ts'
import { useEngine } from '../services/engine.ts'
import { useAgents, useSources } from '../services/reads.ts'
import { routeTo } from '../services/route.ts'
import { useServices } from '../services/services.ts'
import { DESTINATIONS } from './destinations.ts'
import type { PaletteAction } from './feature.ts'
import { ACTIONS } from './features.ts'

export interface Entry extends PaletteAction {
  icon: Icon
  /** What kind of thing it is, or where it belongs. */
  hint: string
}

const PER_KIND = 8

/** The engine also finds Tools by their descriptions; of this many, those found by name go first. */
const TOOLS_RANKED = 200

const ITEM_ICONS = { instructions: IconBook, prompt: IconMessage, template: IconBraces }

/** What the palette lists for `query`, best first. */
export function usePaletteEntries(query: string): { entries: Entry[]; searching: boolean } {
  const { desktop } = useServices()
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const sources = useSources().data?.sources ?? []
  const agents = useAgents().data?.agents ?? []
  const tools = useEngine('tools.list', { query, limit: TOOLS_RANKED }, ['catalog'], {
    enabled: words.length > 0,
  })
  const items = useEngine('items.list', { query, limit: TOOLS_RANKED }, ['catalog'], {
    enabled: words.length > 0,
  })

  const kinds: Entry[][] = [
    DESTINATIONS.map(({ path, label, icon }) => ({ label, icon, hint: 'Screen', run: path })),
    sources.map(({ source_id, source_name }) => ({
      label: source_name,
      icon: IconServer,
      hint: 'Source',
      run: `/sources/${source_id}`,
    })),
    agents.map(({ id, name }) => ({
      label: name,
      icon: IconRobot,
      hint: 'Agent',
      run: `/agents/${id}`,
    })),
    ACTIONS.filter((action) => desktop || !action.desktopOnly).map((action) => ({
      ...action,
      icon: IconBolt,
      hint: 'Action',
    })),
  ]
  const toolEntries = (tools.data?.tools ?? []).map((tool) => ({
    label: tool.native_tool_name,
    keywords: tool.model_tool_name ?? '',
    icon: IconTool,
    hint: `Tool in ${tool.source_name}`,
    run: routeTo('/catalog', { source: tool.source_id, tool: tool.native_tool_name }),
  }))
  const itemEntries = (items.data?.items ?? []).map(
    ({ source_id, source_name, type, name, model_name }) => ({
      label: type === 'instructions' ? `Instructions of ${source_name}` : name,
      keywords: model_name ?? '',
      icon: ITEM_ICONS[type],
      hint: `${TYPE_WORDS[type].label} in ${source_name}`,
      run: routeTo('/catalog', { type, source: source_id, item: name }),
    }),
  )
  const matches = ({ label, keywords = '' }: Entry): boolean =>
    words.every((word) => `${label} ${keywords}`.toLowerCase().includes(word))
  const rank = ({ label }: Entry): number =>
    label.toLowerCase().startsWith(words.join(' ')) ? 0 : 1
  const byRank = (a: Entry, b: Entry): number => rank(a) - rank(b)
  const byMatch = (a: Entry, b: Entry): number =>
    Number(matches(b)) - Number(matches(a)) || byRank(a, b)

  const entries = [
    ...kinds
      .flatMap((kind) => kind.filter(matches).toSorted(byRank).slice(0, PER_KIND))
      .toSorted(byRank),
    ...[toolEntries, itemEntries]
      .flatMap((kind) => kind.toSorted(byMatch).slice(0, PER_KIND))
      .toSorted(byMatch),
  ]
  return { entries, searching: tools.isLoading || items.isLoading }
}
