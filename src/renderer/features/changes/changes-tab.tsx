import { SegmentedControl } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { useFilters } from '../../services/route.ts'
import { History } from './history.tsx'
import { ReviewQueue } from './review-queue.tsx'

export function ChangesTab({ source }: { source: Source }): ReactNode {
  const [{ view, to }, setFilters] = useFilters()
  const waiting = source.awaiting_review_count
  const reviewing = source.review_changes && (view ? view === 'review' : waiting > 0 && !to)
  const views = source.review_changes && (
    <SegmentedControl
      aria-label="View"
      value={reviewing ? 'review' : 'history'}
      onChange={(chosen) => setFilters({ view: chosen, tool: null })}
      data={[
        { value: 'review', label: waiting > 0 ? `Review (${waiting})` : 'Review' },
        { value: 'history', label: 'History' },
      ]}
    />
  )
  const View = reviewing ? ReviewQueue : History
  return <View source={source.source_id} views={views} />
}
