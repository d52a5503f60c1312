import type { ReactNode } from 'react'
import { CopyField } from '../../components/copy.tsx'
import { showToken } from '../../components/token-dialog.tsx'
import { useStatus } from '../../services/reads.ts'

function starter(url: string): string {
  return `import { createToolHost } from 'toolwatch/sdk'

const host = createToolHost({
  url: '${url}',
  token: process.env.TOOLWATCH_HOST_TOKEN,
})
host.tool('now', { description: 'Tell the time' }, () => Date())
await host.start()`
}

function StarterProgram(): ReactNode {
  const url = useStatus().data?.url
  return url && <CopyField label="A program to start from" value={starter(url)} />
}

/** Shows a host's new token, and a program that uses it. */
export function showHostToken(name: string, token: string): void {
  showToken({ title: `Token for ${name}`, token, help: <StarterProgram /> })
}
