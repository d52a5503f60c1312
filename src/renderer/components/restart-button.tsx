import { Button, type ButtonProps } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Source } from '../../shared/contract/sources.ts'
import { useAction } from '../services/engine.ts'
import { useServices } from '../services/services.ts'
import { askBeforeCutting } from './ask-before-cutting.tsx'

/** Restarts a Source, after asking if that would cut live sessions. */
export function RestartButton({
  source: { source_id: source, source_name: name },
  variant,
}: { source: Source } & Pick<ButtonProps, 'variant'>): ReactNode {
  const { invoke } = useServices()
  const restart = useAction('sources.restart')
  const ask = (): void =>
    void askBeforeCutting(invoke, {
      source,
      title: `Restart ${name}?`,
      action: 'Restart',
      onConfirm: () => restart.mutate({ source }),
    })
  return (
    <Button variant={variant} loading={restart.isPending} onClick={ask}>
      Restart
    </Button>
  )
}
