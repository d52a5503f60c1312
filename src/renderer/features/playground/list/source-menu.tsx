import { ActionIcon, Menu } from '@mantine/core'
import { IconCode, IconDots, IconListCheck, IconRefresh } from '@tabler/icons-react'
import { useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Source } from '../../../../shared/contract/sources.ts'
import { useAction } from '../../../services/engine.ts'
import { useRestart } from '../state/restart.ts'
import { listingsKey } from '../state/session.ts'

interface SourceMenuProps {
  source: Source
  onAnyRequest: () => void
}

/** What concerns the whole server. It may change without saying so, as one at a URL often does. */
export function SourceMenu({ source, onAnyRequest }: SourceMenuProps): ReactNode {
  const { source_id: id } = source
  const queries = useQueryClient()
  const restart = useRestart(source)
  const check = useAction('sources.check', {
    onSuccess: () => void queries.invalidateQueries({ queryKey: listingsKey(id) }),
  })
  return (
    // Outside the pop-up that may hold the list, a click would close that.
    <Menu position="bottom-end" withinPortal={false}>
      <Menu.Target>
        <ActionIcon
          aria-label="More for this server"
          loading={check.isPending || restart.isPending}
        >
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<IconListCheck size={14} />}
          onClick={() => check.mutate({ source: id })}
        >
          List again
        </Menu.Item>
        <Menu.Item leftSection={<IconRefresh size={14} />} onClick={restart.start}>
          Restart
        </Menu.Item>
        <Menu.Item leftSection={<IconCode size={14} />} onClick={onAnyRequest}>
          Send any request
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
