import { Button, Group, NativeSelect, SegmentedControl } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { type DefinitionType, ITEM_TYPES, TYPE_WORDS } from '../../../shared/catalog-items.ts'
import type { Input } from '../../../shared/contract/index.ts'
import type { Item, Tool } from '../../../shared/contract/tools.ts'
import { counted, formatCount } from '../../../shared/text.ts'
import { TOOL_STATE, TOOL_STATES } from '../../../shared/tool-states.ts'
import { NEEDS_CLIENT } from '../../../shared/words/sessions.ts'
import { usePagedRows } from '../../app/paged-rows.ts'
import { Page } from '../../components/page.tsx'
import { Split } from '../../components/split.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useSources } from '../../services/reads.ts'
import { navigate, routeTo, useFilters } from '../../services/route.ts'
import { ItemPane } from './item-pane.tsx'
import { itemKey } from './item-rows.ts'
import { ItemTable } from './item-table.tsx'
import { NoItems, NoTools } from './no-tools.tsx'
import { ToolPane } from './tool-pane.tsx'
import { toolKey, useToolRows } from './tool-rows.ts'
import { ToolSearch } from './tool-search.tsx'
import { ToolTable } from './tool-table.tsx'

type Filter = Pick<Input<'tools.list'>, 'state' | 'waits_for_client'>

const VIEWS: { value: string; label: string; filter: Filter }[] = [
  { value: '', label: 'Any state', filter: {} },
  ...TOOL_STATES.map((state) => ({
    value: state,
    label: TOOL_STATE[state].label,
    filter: { state, waits_for_client: false },
  })),
  { value: 'needs_client', label: NEEDS_CLIENT.label, filter: { waits_for_client: true } },
]

const SHOWN_TYPES: DefinitionType[] = ['tool', 'prompt', 'template', 'instructions']

/** `source` filters the list. `of` is the Source of the selected `tool` or `item` when there is no such filter. */
export function CatalogScreen(): ReactNode {
  const [filters, setFilters] = useFilters()
  const { source, of = source, tool, item, q = '', show = '' } = filters
  const type = ITEM_TYPES.find((each) => each === filters.type)
  const sources = useSources().data?.sources ?? []
  const filter = { source, query: q, ...VIEWS.find(({ value }) => value === show)?.filter }
  // Those that a Source endpoint offers all the same are incompatible too.
  const tools = useToolRows(
    show === 'incompatible' ? { source, query: q, compatible: false } : filter,
  )
  const items = usePagedRows('items.list', { ...filter, type }, ['catalog', 'sources'], (page) => ({
    rows: page.items,
    total: page.total,
  }))
  const counts = { tool: tools.query.data?.total, ...items.query.data?.counts }
  const selectedTool = !type && of && tool ? { source_id: of, native_tool_name: tool } : undefined
  const selectedItem = type && of && item ? { source_id: of, type, name: item } : undefined

  const select = (row: Tool | Item | undefined): void => {
    const name = row && ('type' in row ? row.name : row.native_tool_name)
    const changes = { of: source ? null : row?.source_id, [type ? 'item' : 'tool']: name }
    setFilters(changes, { replace: Boolean(row && (selectedTool ?? selectedItem)) })
  }
  const close = (): void => select(undefined)
  useHotkeys([['Escape', close, { preventDefault: false }]])

  const { plural, noun } = TYPE_WORDS[type ?? 'tool']
  const things = type ? plural.toLowerCase() : plural
  const { query, rows } = type ? items : tools
  const unselected = { of: null, tool: null, item: null }
  const toolbar = (
    <>
      <SegmentedControl
        aria-label="Type"
        value={type ?? 'tool'}
        data={SHOWN_TYPES.map((value) => ({
          value,
          label: TYPE_WORDS[value].plural,
        }))}
        onChange={(chosen) =>
          setFilters({ type: chosen === 'tool' ? null : chosen, ...unselected })
        }
      />
      <ToolSearch label={`Search ${things}`} onSubmit={() => select(rows.at(0))} />
      <Group gap="xs" wrap="nowrap">
        <NativeSelect
          aria-label="Source"
          maw={130}
          value={source ?? ''}
          data={[
            { value: '', label: 'All Sources' },
            ...sources.map((each) => ({ value: each.source_id, label: each.source_name })),
          ]}
          onChange={({ target }) => setFilters({ source: target.value, ...unselected })}
        />
        <NativeSelect
          aria-label="State"
          maw={130}
          value={show}
          data={VIEWS.map(({ value, label }) => ({ value, label }))}
          onChange={({ target }) => setFilters({ show: target.value })}
        />
      </Group>
    </>
  )

  const elsewhere = SHOWN_TYPES.find((each) => counts[each])
  const instead = elsewhere ? (
    <Button
      variant="default"
      onClick={() => setFilters({ type: elsewhere === 'tool' ? null : elsewhere, ...unselected })}
    >
      Show {TYPE_WORDS[elsewhere].plural} ({formatCount(counts[elsewhere] ?? 0)})
    </Button>
  ) : (
    <Button variant="default" onClick={() => navigate(routeTo('/catalog', { type }))}>
      Clear filters
    </Button>
  )

  function list(): ReactNode {
    if (rows.length === 0 && (source || q || show)) {
      return (
        <Empty title={`No ${things} match`} action={instead}>
          {q ? 'Search looks at names, Sources and descriptions.' : 'Try another Source or state.'}
        </Empty>
      )
    }
    if (rows.length === 0) return type ? <NoItems things={things} /> : <NoTools />
    return type ? (
      <ItemTable
        key={type}
        type={type}
        rows={items.rows}
        selectedKey={selectedItem && itemKey(selectedItem)}
        onSelect={select}
      />
    ) : (
      <ToolTable
        rows={tools.rows}
        selectedKey={selectedTool && toolKey(selectedTool)}
        onSelect={select}
      />
    )
  }

  const pane = selectedItem ? (
    <ItemPane key={type} {...selectedItem} onClose={close} />
  ) : (
    selectedTool && <ToolPane {...selectedTool} onClose={close} />
  )
  const meta = query.data && counted(rows.length, type === 'instructions' ? 'Source' : noun)
  return (
    <Page title="Catalog" meta={meta} toolbar={toolbar}>
      <Split pane={pane}>
        <QueryView<unknown> query={query}>{list}</QueryView>
      </Split>
    </Page>
  )
}
