import { ActionIcon, Menu } from '@mantine/core'
import { IconArrowsExchange, IconBug, IconDots, IconTerminal2 } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { SlotProps } from '../../app/feature.ts'
import { useAction } from '../../services/engine.ts'
import { navigate, routeTo } from '../../services/route.ts'
import { showDone, showError } from '../../services/toast.ts'
import { ReportDialog } from './report-dialog.tsx'

export function CallMenu({ callId }: SlotProps['call.actions']): ReactNode {
  const reporting = useAction('traffic.report')
  const opening = useAction('calls.get', {
    onSuccess({ source_id }) {
      if (source_id === null) showError('This Call reached no Source, so it has no Traffic.')
      else navigate(routeTo(`/sources/${source_id}`, { tab: 'traffic', call: callId }))
    },
  })
  const copying = useAction('traffic.command', {
    onSuccess: ({ command, caveat }) =>
      void navigator.clipboard
        .writeText(command)
        .then(() => showDone(`Copied the command. ${caveat ?? ''}`.trim()), showError),
  })
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon aria-label="More for this Call" title="Traffic, command and bug report">
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<IconArrowsExchange size={14} />}
            onClick={() => opening.mutate({ id: callId })}
          >
            Show Traffic
          </Menu.Item>
          <Menu.Item
            leftSection={<IconTerminal2 size={14} />}
            onClick={() => copying.mutate({ call: callId })}
          >
            Copy as command
          </Menu.Item>
          <Menu.Item
            leftSection={<IconBug size={14} />}
            onClick={() => reporting.mutate({ call: callId })}
          >
            Bug report…
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {reporting.isSuccess && (
        <ReportDialog
          callId={reporting.variables.call}
          markdown={reporting.data.markdown}
          onClose={() => reporting.reset()}
        />
      )}
    </>
  )
}
