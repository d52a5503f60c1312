import { Button, Menu } from '@mantine/core'
import { IconDownload } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { BREAKDOWNS } from '../../../shared/domain.ts'
import { download } from '../../services/download.ts'
import { useAction } from '../../services/engine.ts'
import { BREAKDOWN_TITLES } from './breakdown-columns.tsx'
import type { Question } from './question.ts'

/** Without it, Excel reads UTF-8 as a legacy code page. */
const BYTE_ORDER_MARK = '\uFEFF'

/** `shown` is the question whose answer is on screen, with its period pinned. */
export function ExportMenu({ shown }: { shown: Question | undefined }): ReactNode {
  const exporting = useAction('analytics.csv', {
    onSuccess: ({ csv }, { by }) =>
      download(
        `toolwatch-calls-${by ? `by-${by}` : 'over-time'}.csv`,
        BYTE_ORDER_MARK + csv,
        'text/csv',
      ),
  })
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button size="xs" variant="default" ml="auto" leftSection={<IconDownload size={14} />}>
          Export CSV
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {BREAKDOWNS.map((by) => (
          <Menu.Item key={by} disabled={!shown} onClick={() => exporting.mutate({ ...shown, by })}>
            By{' '}
            {by === 'reason' || by === 'name'
              ? BREAKDOWN_TITLES[by].toLowerCase()
              : BREAKDOWN_TITLES[by]}
          </Menu.Item>
        ))}
        <Menu.Item
          disabled={!shown}
          onClick={() => exporting.mutate({ ...shown, over_time: true })}
        >
          Over time
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
