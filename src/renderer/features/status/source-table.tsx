import { Text } from '@mantine/core'
import { useEffect, useState } from 'react'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { POLICY, policyOf } from '../../../shared/explanations.ts'
import { MINUTE } from '../../../shared/time.ts'
import { useEngine } from '../../app/engine.ts'
import { useNow } from '../../app/now.ts'
import { navigate } from '../../app/route.ts'
import { FreshnessBadge, PolicyBadge } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { formatCount } from '../../components/format.ts'
import { Empty } from '../../components/states.tsx'
import { TWO_LINE_ROW, TwoLines } from '../../components/two-lines.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { Strip } from '../source/strip.tsx'
import { addressOf, Expiry, LastCheck, NextCheck, withheldTools } from '../source/summary.tsx'

const COLUMNS: Column<Source>[] = [
  {
    header: 'Source',
    width: '3fr',
    cell: (source) => (
      <TwoLines under={<Untrusted text={addressOf(source)} />}>
        <Text span fw={500}>
          <Untrusted text={source.source_name} />
        </Text>
      </TwoLines>
    ),
  },
  { header: 'Policy', width: 108, cell: (source) => <PolicyCell source={source} /> },
  {
    header: 'Freshness',
    width: 128,
    cell: (source) => (
      <TwoLines under={<Expiry source={source} />}>
        <FreshnessBadge freshness={source.freshness} />
      </TwoLines>
    ),
  },
  {
    header: 'Tools',
    width: 96,
    hideBelow: 900,
    cell: (source) => (
      <TwoLines under={withheldTools(source)[0]}>
        {formatCount(source.retained_tool_count)}
      </TwoLines>
    ),
  },
  {
    header: 'Agents',
    width: 44,
    hideBelow: 900,
    cell: (source) => <TwoLines under="">{formatCount(source.assigned_agent_count)}</TwoLines>,
  },
  {
    header: 'Last Check',
    width: 116,
    cell: (source) => (
      <TwoLines under={<NextCheck source={source} />}>
        <LastCheck source={source} />
      </TwoLines>
    ),
  },
]

function PolicyCell({ source }: { source: Source }): ReactNode {
  const policy = policyOf(source)
  // The usual policy is plain text, so that the others stand out.
  return (
    <TwoLines under="">
      {policy === 'allowing' ? POLICY[policy].label : <PolicyBadge policy={policy} />}
    </TwoLines>
  )
}

/** False until the browser has painted and has nothing else to do. */
function useIdle(): boolean {
  const [idle, setIdle] = useState(false)
  useEffect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => setIdle(true)))
    return () => cancelAnimationFrame(frame)
  }, [])
  return idle
}

export function SourceTable({ sources }: { sources: Source[] }): ReactNode {
  const until = new Date(useNow(MINUTE) + MINUTE).toISOString()
  const strips = useEngine('timeline.strips', { hours: 24, until }, ['catalog'], {
    enabled: useIdle(),
    keepPrevious: true,
  })
  const stripColumn: Column<Source> = {
    header: 'Last 24 hours',
    width: '2fr',
    cell: ({ source_id }) =>
      strips.isError ? (
        <Text c="dimmed">Unavailable</Text>
      ) : (
        strips.data && (
          <Strip period={strips.data} intervals={strips.data.strips[source_id] ?? []} />
        )
      ),
  }
  if (sources.length === 0)
    return <Empty title="No Source matches">Try another part of its name.</Empty>
  return (
    <DataTable
      label="Sources"
      columns={[...COLUMNS, stripColumn]}
      rows={sources}
      rowKey={(source) => source.source_id}
      rowHeight={TWO_LINE_ROW}
      onOpen={(source) => navigate(`/sources/${source.source_id}`)}
    />
  )
}
