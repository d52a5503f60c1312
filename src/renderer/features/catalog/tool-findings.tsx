import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Finding, Tool } from '../../../shared/contract/tools.ts'
import { INCOMPATIBILITY } from '../../../shared/explanations.ts'
import { APP_ONLY, needsExtended } from '../../../shared/tool-states.ts'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { UseExtended } from '../../components/use-extended.tsx'

function Detail({ message, pointer }: Finding): ReactNode {
  return (
    <>
      <Untrusted block text={message} />
      {pointer !== '' && <Untrusted block mono text={pointer} />}
    </>
  )
}

/** Why an endpoint does not offer a Tool, and what else is wrong with it. */
export function ToolFindings({ tool }: { tool: Tool }): ReactNode {
  const offeredIfExtended = needsExtended(tool)
  return (
    <>
      {tool.reason_details.map((reason, at) => {
        const { label, nextStep } = INCOMPATIBILITY[reason.code]
        const lead = reason.unless === 'source_endpoint' ? 'No model name' : 'Incompatible'
        return (
          <Notice key={at} tone="yellow" title={`${lead}: ${label}`}>
            <Detail {...reason} />
            <Text inherit mt={4}>
              {nextStep}
            </Text>
          </Notice>
        )
      })}
      {tool.warnings.map((warning, at) => (
        <Notice key={at} tone="gray" title={warning.code === APP_ONLY ? 'For its App' : 'Warning'}>
          <Detail {...warning} />
        </Notice>
      ))}
      {offeredIfExtended && (
        <Notice tone="blue" title="The extended contract would offer this Tool">
          <Group mt={6}>
            <UseExtended source={tool.source_id} />
          </Group>
        </Notice>
      )}
    </>
  )
}
