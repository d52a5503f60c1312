import { Button, CopyButton, Group, Modal, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { QueryView } from '../../components/states.tsx'
import { download } from '../../services/download.ts'
import { useEngine } from '../../services/engine.ts'
import classes from './traffic.module.css'

/** Shows the very text that is saved, all of it, so that nothing leaves unseen. */
export function ReportDialog(props: { callId: string; onClose: () => void }): ReactNode {
  const { callId, onClose } = props
  const query = useEngine('traffic.report', { call: callId }, [])
  const markdown = query.data?.markdown ?? ''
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
        <div className={classes.report}>
          <QueryView query={query}>
            {() => <textarea readOnly aria-label="Markdown" spellCheck={false} value={markdown} />}
          </QueryView>
        </div>
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <CopyButton value={markdown}>
            {({ copy, copied }) => (
              <Button variant="default" disabled={!markdown} onClick={copy}>
                {copied ? 'Copied' : 'Copy'}
              </Button>
            )}
          </CopyButton>
          <Button disabled={!markdown} onClick={save}>
            Save…
          </Button>
        </Group>
      </Stack>
    </Modal>
  )
}
