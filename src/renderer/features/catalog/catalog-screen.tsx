import { Button, NativeSelect } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import type { ReactNode } from 'react'
import type { Input } from '../../../shared/contract/index.ts'
import type { Tool } from '../../../shared/contract/tools.ts'
import { counted } from '../../../shared/text.ts'
import { TOOL_STATE, TOOL_STATES } from '../../../shared/tool-states.ts'
import { Page } from '../../components/page.tsx'
import { Split } from '../../components/split.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useSources } from '../../services/reads.ts'
import { navigate, useFilters } from '../../services/route.ts'
import { NoTools } from './no-tools.tsx'
import { ToolPane } from './tool-pane.tsx'
import { toolKey, useToolRows } from './tool-rows.ts'
import { ToolSearch } from './tool-search.tsx'
import { ToolTable } from './tool-table.tsx'

const VIEWS: { value: string; label: string; filter: Input<'tools.list'> }[] = [
  { value: '', label: 'Any state', filter: {} },
  ...TOOL_STATES.map((state) => ({
    value: state,
    label: TOOL_STATE[state].label,
    // Those that a Source endpoint offers all the same are incompatible too.
    filter: state === 'incompatible' ? { compatible: false } : { state },
  })),
]

/** `source` filters the list. `of` is the selected Tool's Source when there is no such filter. */
export function CatalogScreen(): ReactNode {
  const [{ source, of = source, tool, q = '', show = '' }, setFilters] = useFilters()
  const sources = useSources().data?.sources ?? []
  const view = VIEWS.find(({ value }) => value === show)
  const { query, rows } = useToolRows({ source, query: q, ...view?.filter })
  const selected = of && tool ? { source_id: of, native_tool_name: tool } : undefined

  const select = (row: Tool | undefined): void => {
    const changes = { of: source ? null : row?.source_id, tool: row?.native_tool_name }
    setFilters(changes, { replace: Boolean(row && selected) })
  }
  useHotkeys([['Escape', () => select(undefined), { preventDefault: false }]])

  const toolbar = (
    <>
      <ToolSearch onSubmit={() => select(rows.at(0))} />
      <NativeSelect
        aria-label="Source"
        maw={200}
        value={source ?? ''}
        data={[
          { value: '', label: 'All Sources' },
          ...sources.map((each) => ({ value: each.source_id, label: each.source_name })),
        ]}
        onChange={({ target }) => setFilters({ source: target.value, of: null, tool: null })}
      />
      <NativeSelect
        aria-label="State"
        value={show}
        data={VIEWS.map(({ value, label }) => ({ value, label }))}
        onChange={({ target }) => setFilters({ show: target.value })}
      />
    </>
  )
  const clear = (
    <Button variant="default" onClick={() => navigate('/catalog')}>
      Clear filters
    </Button>
  )
  const nothing =
    source || q || show ? (
      <Empty title="No Tools match" action={clear}>
        Search looks at names, Sources and descriptions.
      </Empty>
    ) : (
      <NoTools />
    )

  return (
    <Page title="Catalog" meta={query.data && counted(rows.length, 'Tool')} toolbar={toolbar}>
      <Split pane={selected && <ToolPane {...selected} onClose={() => select(undefined)} />}>
        <QueryView query={query}>
          {() =>
            rows.length === 0 ? (
              nothing
            ) : (
              <ToolTable
                rows={rows}
                selectedKey={selected && toolKey(selected)}
                onSelect={select}
              />
            )
          }
        </QueryView>
      </Split>
    </Page>
  )
}
