import { Button, NativeSelect, Popover, Stack, Text } from '@mantine/core'
import { IconAlertTriangle, IconSelector } from '@tabler/icons-react'
import { type ReactNode, useState } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useSources } from '../../services/reads.ts'
import { navigate, routeTo, useFilters } from '../../services/route.ts'
import { toolKey, useToolRows } from '../catalog/tool-rows.ts'
import { ToolSearch } from '../catalog/tool-search.tsx'
import classes from './playground.module.css'

const COLUMNS: Column<Tool>[] = [
  {
    header: 'Tool',
    cell: ({ native_tool_name, reasons }) => (
      <span title={native_tool_name}>
        {reasons.length > 0 && (
          <IconAlertTriangle
            role="img"
            aria-label="Incompatible"
            size={13}
            className={classes.incompatible}
          />
        )}
        <Untrusted mono text={native_tool_name} />
      </span>
    ),
  },
]

/** The Tools of one Source. `onDone` hears of a choice made by click or Enter. */
export function ToolList({
  className,
  onDone,
}: {
  className?: string
  onDone?: () => void
}): ReactNode {
  const [{ source, tool, agent, q: search = '' }, setFilters] = useFilters()
  const sources = useSources().data?.sources ?? []
  const { query, rows } = useToolRows({ source, query: search })
  if (sources.length === 0) return null

  const select = (row: Tool | undefined): void => {
    if (row) setFilters({ source: row.source_id, tool: row.native_tool_name }, { replace: true })
  }
  const open = (row: Tool | undefined): void => {
    select(row)
    onDone?.()
  }
  return (
    <nav aria-label="Tools" className={className}>
      <Stack gap={6} p="xs">
        <NativeSelect
          aria-label="Source"
          value={source ?? ''}
          data={sources.map((each) => ({ value: each.source_id, label: each.source_name }))}
          onChange={({ target }) =>
            navigate(routeTo('/playground', { source: target.value, agent }))
          }
        />
        <ToolSearch onSubmit={() => open(rows.at(0))} />
      </Stack>
      {query.data?.total === 0 && search !== '' && (
        <Text c="dimmed" px="lg" py="xs">
          No Tools match.
        </Text>
      )}
      <QueryView query={query}>
        {() => (
          <DataTable
            label="Tools"
            hideHeader
            rowHeight={30}
            columns={COLUMNS}
            rows={rows}
            rowKey={toolKey}
            selectedKey={source && tool && toolKey({ source_id: source, native_tool_name: tool })}
            onSelect={onDone ? undefined : select}
            onOpen={open}
          />
        )}
      </QueryView>
    </nav>
  )
}

/** In a narrow window the list is behind a button. */
export function ToolListButton(): ReactNode {
  const [{ source }] = useFilters()
  const [opened, setOpened] = useState(false)
  const sources = useSources().data?.sources ?? []
  if (sources.length === 0) return null
  const name = sources.find(({ source_id }) => source_id === source)?.source_name
  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-start"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="default"
          maw={280}
          rightSection={<IconSelector size={14} />}
          onClick={() => setOpened(!opened)}
        >
          {name ? `Tools of ${name}` : 'Tools'}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={0}>
        <ToolList className={classes.popup} onDone={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  )
}
