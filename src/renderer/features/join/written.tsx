import { Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import type { WrittenClient } from '../../../shared/contract/join.ts'
import { byHandSentence, writtenSentence } from '../../../shared/words/join.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { Notice } from '../../components/notice.tsx'

export function Written({ written }: { written: WrittenClient }): ReactNode {
  const { problem } = written
  if (!problem) return <Notice tone="green" title={writtenSentence(written)} />
  return (
    <Stack gap="xs">
      <Notice tone="red" title={problem.message}>
        {byHandSentence(written)}
      </Notice>
      <CodeBlock text={problem.snippet.trimEnd()} isJson={problem.snippet.startsWith('{')} />
    </Stack>
  )
}
