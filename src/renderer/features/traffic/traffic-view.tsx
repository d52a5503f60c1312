import { Button, Text } from '@mantine/core'
import { IconArrowsExchange } from '@tabler/icons-react'
import { type ReactNode, useState } from 'react'
import type { TrafficMessage } from '../../../shared/contract/traffic.ts'
import type { SlotProps } from '../../app/feature.ts'
import { Split } from '../../components/split.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useFilters } from '../../services/route.ts'
import { useLiveRows } from '../tasks/live-rows.ts'
import { type CallFilter, type Filters, NO_FILTERS, queryOf } from './filters.ts'
import { MessagePane } from './message-pane.tsx'
import { TrafficTable } from './traffic-table.tsx'
import { TrafficToolbar } from './traffic-toolbar.tsx'
import classes from './traffic.module.css'

const NO_TRAFFIC =
  'Requests, replies and stderr appear here with the next Check or Call, secrets masked.'
const GONE = 'This Call sent nothing, or its messages have made room for newer ones.'

interface TrafficViewProps {
  source: string
  call: CallFilter | undefined
  /** For the Playground's drawer, which is low. */
  compact?: boolean
}

function TrafficView({ source, call, compact = false }: TrafficViewProps): ReactNode {
  const [filters, setFilters] = useState<Filters>(NO_FILTERS)
  const [selected, setSelected] = useState<TrafficMessage>()
  const query = queryOf(source, filters, call)
  const list = useLiveRows('traffic.list', query, (page) => page.messages.toReversed())

  function nothing(): ReactNode {
    const isFiltered = filters.words !== '' || filters.show !== 'all' || !!filters.session
    const why = isFiltered ? 'No message matches these filters.' : call?.on ? GONE : NO_TRAFFIC
    if (compact)
      return (
        <Text c="dimmed" px="lg" py="sm">
          {why}
        </Text>
      )
    if (!isFiltered)
      return (
        <Empty icon={IconArrowsExchange} title="No Traffic">
          {why}
        </Empty>
      )
    const clear = (
      <Button variant="default" onClick={() => setFilters(NO_FILTERS)}>
        Clear filters
      </Button>
    )
    return (
      <Empty title="No matches" action={clear}>
        {why}
      </Empty>
    )
  }

  const pane = selected && (
    <MessagePane
      listed={selected}
      onSession={(session) => setFilters({ ...filters, session })}
      onClose={() => setSelected(undefined)}
    />
  )
  return (
    <>
      <TrafficToolbar {...{ filters, call, list, query, compact }} onChange={setFilters} />
      <Split pane={pane && compact ? <div className={classes.sheet}>{pane}</div> : pane}>
        <QueryView query={list.query}>
          {() =>
            list.rows.length === 0 ? (
              nothing()
            ) : (
              <TrafficTable
                key={list.key}
                list={list}
                compact={compact}
                selected={selected}
                onSelect={setSelected}
              />
            )
          }
        </QueryView>
      </Split>
    </>
  )
}

/** The route's `?call=` narrows it to one Call. */
export function SourceTraffic({ source }: { source: string }): ReactNode {
  const [{ call: id }, setRoute] = useFilters()
  const call =
    id === undefined ? undefined : { id, on: true, toggle: () => setRoute({ call: null }) }
  return <TrafficView source={source} call={call} />
}

export function PlaygroundTraffic({ sourceId, callId }: SlotProps['playground.tab']): ReactNode {
  const [on, setOn] = useState(false)
  const call = callId === undefined ? undefined : { id: callId, on, toggle: () => setOn(!on) }
  return <TrafficView key={sourceId} source={sourceId} call={call} compact />
}
