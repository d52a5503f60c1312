import { Button, Group, Text } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { formatCount } from '../../../shared/text.ts'
import { BoxList } from '../../components/box-list.tsx'
import { Section } from '../../components/page.tsx'

const FIRST_ROWS = 6
const MORE_ROWS = 50

interface RowsProps<Row> {
  title: string
  description?: string
  /** What to say when there are none. */
  none: string
  /** What there is no record of. With any, "none" would claim too much. */
  gaps?: string[]
  rows: readonly Row[]
  children: (row: Row) => ReactNode
}

/** A part of the report. It starts short, so that the whole can be taken in at a glance. */
export function Rows<Row>(props: RowsProps<Row>): ReactNode {
  const { title, description, none, gaps = [], rows, children } = props
  const lead = rows.length > 0 ? description : gaps.length > 0 ? 'None on record.' : none
  const [shown, setShown] = useState(FIRST_ROWS)
  const more = rows.length > shown && (
    <Button variant="default" size="xs" onClick={() => setShown(shown + MORE_ROWS)}>
      Show {formatCount(Math.min(MORE_ROWS, rows.length - shown))} more
    </Button>
  )
  return (
    <Section title={title} description={[lead, ...gaps].filter(Boolean).join(' ')} actions={more}>
      {rows.length > 0 && (
        <BoxList label={title}>
          {rows.slice(0, shown).map((row) => (
            <li key={JSON.stringify(row)}>{children(row)}</li>
          ))}
        </BoxList>
      )}
    </Section>
  )
}

/** One line: what it is on the left, and when or how many on the right. */
export function Line({ aside, children }: { aside: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Group justify="space-between" gap="xs">
      <Group gap="xs">{children}</Group>
      <Text c="dimmed">{aside}</Text>
    </Group>
  )
}
