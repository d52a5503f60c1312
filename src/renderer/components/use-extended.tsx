import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { USE_EXTENDED } from '../../shared/words/contracts.ts'
import { useAction } from '../services/engine.ts'
import { useServices } from '../services/services.ts'
import { askBeforeCutting } from './ask-before-cutting.tsx'

/** Puts a Connection under the extended contract. */
export function UseExtended({ source }: { source: string }): ReactNode {
  const { invoke } = useServices()
  const update = useAction('sources.update')
  const change = (): void =>
    void askBeforeCutting(invoke, {
      source,
      title: `${USE_EXTENDED}?`,
      action: 'Switch',
      onConfirm: () => update.mutate({ source, contract: 'extended' }),
    })
  return (
    <Button size="xs" variant="default" flex="none" loading={update.isPending} onClick={change}>
      {USE_EXTENDED}
    </Button>
  )
}
