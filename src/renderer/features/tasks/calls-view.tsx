import type { ReactNode } from 'react'
import { pastRetention } from '../../../shared/words/calls.ts'
import { formatTime } from '../../components/format.ts'
import { Notice } from '../../components/notice.tsx'
import { QueryView } from '../../components/states.tsx'
import { NothingListed, useCallQuery } from './call-filters.tsx'
import { WithCallPane } from './call-pane.tsx'
import { CallTable } from './call-table.tsx'
import { ListToolbar } from './list-toolbar.tsx'
import { useLiveRows } from './live-rows.ts'
import classes from './tasks.module.css'

export function CallsView(): ReactNode {
  const list = useLiveRows('calls.list', useCallQuery(), (page) => page.calls)
  const retainedSince = list.query.data?.retained_since
  return (
    <>
      <ListToolbar list={list} noun="Call" />
      {retainedSince && (
        <div className={classes.notice}>
          <Notice tone="blue" title={pastRetention(formatTime(retainedSince, 'minute'))} />
        </div>
      )}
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
