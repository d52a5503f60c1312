import { Button, CopyButton, Group, Modal, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { download } from '../../services/download.ts'
import classes from './traffic.module.css'

interface ReportDialogProps {
  callId: string
  markdown: string
  onClose: () => void
}

/** Shows the very text that is saved, all of it, so that nothing leaves unseen. */
export function ReportDialog({ callId, markdown, onClose }: ReportDialogProps): ReactNode {
  function save(): void {
    download(`toolwatch-call-${callId}.md`, markdown, 'text/markdown')
    onClose()
  }
  return (
    <Modal opened title="Bug report" size={860} onClose={onClose}>
      <Stack gap="sm">
        <Text c="dimmed">
          Known secrets are masked. Arguments, results and stderr may hold other private data, so
          read it before you share it.
        </Text>
        <textarea
          readOnly
          aria-label="Markdown"
          className={classes.report}
          spellCheck={false}
          value={markdown}
        />
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <CopyButton value={markdown}>
            {({ copy, copied }) => (
              <Button variant="default" onClick={copy}>
                {copied ? 'Copied' : 'Copy'}
              </Button>
            )}
          </CopyButton>
          <Button onClick={save}>Save…</Button>
        </Group>
      </Stack>
    </Modal>
  )
}
