import type { ReactNode } from 'react'
import { QueryView } from '../../components/states.tsx'
import { NothingListed, useCallQuery } from './call-filters.tsx'
import { WithCallPane } from './call-pane.tsx'
import { CallTable } from './call-table.tsx'
import { ListToolbar } from './list-toolbar.tsx'
import { useLiveRows } from './live-rows.ts'

export function CallsView(): ReactNode {
  const list = useLiveRows('calls.list', useCallQuery(), (page) => page.calls)
  return (
    <>
      <ListToolbar list={list} />
      <WithCallPane>
        <QueryView query={list.query}>
          {() =>
            list.rows.length === 0 ? (
              <NothingListed noun="Calls" />
            ) : (
              <CallTable
                key={list.key}
                label="Calls"
                rows={list.rows}
                onEndReached={list.readOlder}
              />
            )
          }
        </QueryView>
      </WithCallPane>
    </>
  )
}
