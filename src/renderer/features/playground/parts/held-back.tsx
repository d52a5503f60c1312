import { Group } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Source } from '../../../../shared/contract/sources.ts'
import { Notice } from '../../../components/notice.tsx'
import { UseExtended } from '../../../components/use-extended.tsx'
import { useHeldBack } from '../../source/held-back.ts'

interface ToolsOnlyProps {
  source: Source
  title?: string
}

/** Says why a strict Source cannot do something here, beside the switch that lifts that. */
export function ToolsOnly({ source, title }: ToolsOnlyProps): ReactNode {
  return (
    <Notice tone="blue" title={title ?? 'The strict contract keeps to Tools'}>
      {!title && 'It holds back prompts, resources, questions, logs and MCP tasks.'}
      {source.target && (
        <Group mt={6}>
          <UseExtended source={source.source_id} />
        </Group>
      )}
    </Notice>
  )
}

/** Nothing, unless the server offers more than its contract lets through. */
export function HeldBack({ source }: { source: Source }): ReactNode {
  const heldBack = useHeldBack(source)
  return heldBack && <ToolsOnly source={source} title={heldBack} />
}
