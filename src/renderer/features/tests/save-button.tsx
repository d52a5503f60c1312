import { ActionIcon, Button, Tooltip } from '@mantine/core'
import { modals } from '@mantine/modals'
import { IconFlask } from '@tabler/icons-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { dialogsReady } from '../../components/confirm.ts'
import { showError } from '../../services/toast.ts'
import type { Recorded } from './save-dialog.tsx'

const LABEL = 'Save as test'

/** It belongs to no row or pane, since a live list may take those away meanwhile. */
async function openDialog(recorded: Recorded): Promise<void> {
  const [{ SaveDialog }] = await Promise.all([import('./save-dialog.tsx'), dialogsReady.promise])
  const modalId = 'save-as-test'
  modals.open({
    modalId,
    title: LABEL,
    size: 720,
    yOffset: '5dvh',
    // The screen behind it has its own uses for Escape and for Ctrl+Enter.
    onKeyDown: (event: KeyboardEvent) => event.stopPropagation(),
    children: <SaveDialog recorded={recorded} onClose={() => modals.close(modalId)} />,
  })
}

export function SaveIcon({ recorded }: { recorded: Recorded }): ReactNode {
  return (
    <Tooltip label={LABEL}>
      <ActionIcon
        size={26}
        aria-label={LABEL}
        onClick={() => openDialog(recorded).catch(showError)}
      >
        <IconFlask size={15} />
      </ActionIcon>
    </Tooltip>
  )
}

export function SaveCall({ callId }: { callId: string }): ReactNode {
  return <SaveIcon recorded={{ call: callId }} />
}

export function SaveTask({ task }: { task: string }): ReactNode {
  return (
    <Button
      variant="default"
      leftSection={<IconFlask size={15} />}
      onClick={() => openDialog({ task }).catch(showError)}
    >
      Save Task as test
    </Button>
  )
}
