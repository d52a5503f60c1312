import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { counted } from '../../../shared/text.ts'
import type { SlotProps } from '../../app/feature.ts'
import { Notice } from '../../components/notice.tsx'
import { routeTo, useFilters } from '../../services/route.ts'

export function ReviewBanner({ source }: SlotProps['source.banner']): ReactNode {
  const [{ tab }] = useFilters()
  if (source.awaiting_review_count === 0 || tab === 'changes') return null
  const queue = routeTo(`/sources/${source.source_id}`, { tab: 'changes', view: 'review' })
  return (
    <Notice
      tone="yellow"
      title={`${counted(source.awaiting_review_count, 'change')} withheld until approved`}
      action={
        <Button component={Link} to={queue} size="xs" variant="default">
          Review
        </Button>
      }
    />
  )
}
