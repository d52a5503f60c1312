import { Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import { CopyField, ShownOnce } from '../../components/copy.tsx'
import { useStatus } from '../../services/reads.ts'
import { DoneRow } from './add-dialog.tsx'

function starter(url: string): string {
  return `import { createToolHost } from 'toolwatch/sdk'

const host = createToolHost({
  url: '${url}',
  token: process.env.TOOLWATCH_HOST_TOKEN,
})
host.tool('now', { description: 'Tell the time' }, () => Date())
await host.start()`
}

/** A host's new token, and a program that uses it. */
export function HostToken({ token, onDone }: { token: string; onDone: () => void }): ReactNode {
  const url = useStatus().data?.url
  return (
    <Stack>
      <ShownOnce token={token} />
      {url && <CopyField label="A program to start from" value={starter(url)} />}
      <DoneRow onDone={onDone} />
    </Stack>
  )
}
