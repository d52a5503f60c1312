import {
  Anchor,
  Button,
  Group,
  NativeSelect,
  Popover,
  SegmentedControl,
  Stack,
  Text,
} from '@mantine/core'
import {
  IconAlertTriangle,
  IconBraces,
  IconFileText,
  IconMessage,
  IconSelector,
  IconTool,
} from '@tabler/icons-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Source } from '../../../../shared/contract/sources.ts'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { type Column, DataTable } from '../../../components/data-table.tsx'
import { Notice } from '../../../components/notice.tsx'
import { QueryView } from '../../../components/states.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useSources } from '../../../services/reads.ts'
import { navigate, routeTo, useFilters } from '../../../services/route.ts'
import { ToolSearch } from '../../catalog/tool-search.tsx'
import { HeldBack } from '../parts/held-back.tsx'
import { canConnect, useSession } from '../state/session.ts'
import {
  anyRequest,
  filtersOf,
  keyOf,
  type Subject,
  subjectAt,
  subjectIn,
} from '../state/subject.ts'
import { type Entry, useEntries } from './entries.ts'
import { SourceMenu } from './source-menu.tsx'
import classes from './list.module.css'

const KINDS = {
  tool: { label: 'Tool', icon: IconTool, group: 'Tools' },
  prompt: { label: 'Prompt', icon: IconMessage, group: 'Prompts' },
  template: { label: 'Template', icon: IconBraces, group: 'Resources' },
  resource: { label: 'Resource', icon: IconFileText, group: 'Resources' },
}
const ALL = 'All'
const URI = /^[a-z][a-z\d+.-]*:\S+$/i

function Updates({ source, name }: Entry): ReactNode {
  const followed = useSession(source, (state) =>
    state.subscriptions.find(({ uri }) => uri === name),
  )
  return (
    followed && (
      <span className={classes.updates} title="Updates since you subscribed">
        {followed.updates}
      </span>
    )
  )
}

function Row(entry: Entry): ReactNode {
  const { kind, name, label, incompatible } = entry
  const Icon = incompatible ? IconAlertTriangle : KINDS[kind].icon
  return (
    <span title={name} className={classes.entry} data-incompatible={incompatible || undefined}>
      <Icon role="img" aria-label={incompatible ? 'Incompatible' : KINDS[kind].label} size={14} />
      <Untrusted mono text={label} />
      {kind === 'resource' && <Updates {...entry} />}
    </span>
  )
}

const COLUMNS: Column<Entry>[] = [{ header: 'Name', cell: (entry) => <Row {...entry} /> }]

function matching(entries: Entry[], group: string, search: string): Entry[] {
  const words = search.toLowerCase().split(/\s+/)
  return entries.filter(
    (entry) =>
      (group === ALL || KINDS[entry.kind].group === group) &&
      words.every((word) => entry.words.includes(word)),
  )
}

interface EntryListProps {
  source: Source
  /** Hears of a choice made by click or Enter. Given, the list is a pop-up. */
  onDone?: () => void
}

/** The Tools, prompts, templates and resources of one Source. */
export function EntryList({ source, onDone }: EntryListProps): ReactNode {
  const { source_id: id } = source
  const [filters, setFilters] = useFilters()
  const { agent, show = ALL } = filters
  const search = filters.q?.trim() ?? ''
  const sources = useSources().data?.sources ?? []
  const { entries, catalog, isListing, failed } = useEntries(source)
  const groups = [...new Set(entries.map(({ kind }) => KINDS[kind].group))]
  const group = groups.includes(show) ? show : ALL
  const takesUri = canConnect(source)
  const rows = useMemo(() => {
    const found = matching(entries, group, search)
    // A resource need not be listed anywhere.
    const isNewUri = takesUri && URI.test(search) && !found.some(({ name }) => name === search)
    return isNewUri ? [...found, { ...subjectAt(id, search), label: search, words: '' }] : found
  }, [entries, group, search, id, takesUri])
  const selected = subjectIn(id, filters)
  const problem = failed[0]?.error?.message

  const select = (row: Subject | undefined): void => {
    if (row) setFilters(filtersOf(row), { replace: true })
  }
  const open = (row: Subject | undefined): void => {
    select(row)
    onDone?.()
  }
  return (
    <nav aria-label="Offered" className={onDone ? classes.popup : classes.side}>
      <Stack gap={6} p="xs">
        <Group gap={4} wrap="nowrap">
          <NativeSelect
            flex={1}
            aria-label="Source"
            value={id}
            data={sources.map((each) => ({ value: each.source_id, label: each.source_name }))}
            onChange={({ target }) =>
              navigate(routeTo('/playground', { source: target.value, agent }))
            }
          />
          <SourceMenu source={source} onAnyRequest={() => open(anyRequest(id))} />
        </Group>
        <ToolSearch
          label={takesUri ? 'Search, or enter a URI' : 'Search Tools'}
          onSubmit={() => open(rows.find(({ name }) => name === search) ?? rows[0])}
        />
        {groups.length > 1 && (
          <SegmentedControl
            aria-label="Show"
            size="xs"
            classNames={{ label: classes.group }}
            data={[ALL, ...groups]}
            value={group}
            onChange={(next) => setFilters({ show: next === ALL ? null : next }, { replace: true })}
          />
        )}
      </Stack>
      {rows.length === 0 && search !== '' && (
        <Text c="dimmed" px="lg" py="xs">
          Nothing matches.
        </Text>
      )}
      <QueryView query={catalog}>
        {() => (
          <DataTable
            label="Offered"
            hideHeader
            rowHeight={30}
            columns={COLUMNS}
            rows={rows}
            rowKey={keyOf}
            selectedKey={selected && keyOf(selected)}
            onSelect={onDone ? undefined : select}
            onOpen={open}
          />
        )}
      </QueryView>
      <div className={classes.foot}>
        {isListing && (
          <Text size="xs" c="dimmed" px={4}>
            Asking the server what it offers…
          </Text>
        )}
        {problem !== undefined && (
          <Notice tone="yellow" title="The server did not list everything">
            <ClampedText lines={2} text={problem} />
            <Anchor
              component="button"
              size="xs"
              ta="start"
              onClick={() => failed.forEach((list) => void list.refetch())}
            >
              Ask again
            </Anchor>
          </Notice>
        )}
        <HeldBack source={source} />
      </div>
    </nav>
  )
}

/** In a narrow window the list is behind a button. */
export function EntryListButton({ source }: { source: Source }): ReactNode {
  const [opened, setOpened] = useState(false)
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
          maw={190}
          aria-label={`Browse ${source.source_name}`}
          rightSection={<IconSelector size={14} />}
          onClick={() => setOpened(!opened)}
        >
          {source.source_name}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={0}>
        <EntryList source={source} onDone={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  )
}
