import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { CopyField } from '../../components/copy.tsx'
import { showToken } from '../../components/token-dialog.tsx'
import { useStatus } from '../../services/reads.ts'

function HowToConnect(): ReactNode {
  const url = useStatus().data?.mcp_url
  return (
    <>
      {url && <CopyField label="Gateway URL" value={url} />}
      <Text>
        Point the client at the gateway as a Streamable HTTP server, with the header{' '}
        <code>Authorization: Bearer</code> and this token.
      </Text>
    </>
  )
}

export function showAgentToken({ name, token }: { name: string; token: string }): void {
  showToken({ title: `Token for ${name}`, token, help: <HowToConnect /> })
}
