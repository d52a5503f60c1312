import { Button, Group, Modal, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { CopyField, ShownOnce } from '../../components/copy.tsx'
import { useStatus } from '../../services/reads.ts'

interface TokenDialogProps {
  agent: { name: string; token: string }
  onDone: () => void
}

export function TokenDialog({ agent: { name, token }, onDone }: TokenDialogProps): ReactNode {
  const url = useStatus().data?.mcp_url
  return (
    // A stray click must not lose a token that cannot be shown again.
    <Modal
      opened
      title={`Token for ${name}`}
      size={560}
      closeOnClickOutside={false}
      onClose={onDone}
    >
      <Stack gap="sm">
        <Text>
          Point the client at the gateway as a Streamable HTTP server, with the header{' '}
          <code>Authorization: Bearer</code> and this token.
        </Text>
        {url && <CopyField label="Gateway URL" value={url} />}
        <ShownOnce token={token} />
        <Group justify="end">
          <Button onClick={onDone}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  )
}
