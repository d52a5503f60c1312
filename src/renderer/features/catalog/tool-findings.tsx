import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Finding, Tool } from '../../../shared/contract/tools.ts'
import { INCOMPATIBILITY } from '../../../shared/explanations.ts'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'

function Detail({ message, pointer }: Finding): ReactNode {
  return (
    <>
      <Untrusted block text={message} />
      {pointer !== '' && <Untrusted block mono text={pointer} />}
    </>
  )
}

/** Why a Tool is incompatible, and what else is wrong with its definition. */
export function ToolFindings({ tool }: { tool: Tool }): ReactNode {
  return (
    <>
      {tool.reason_details.map((reason, at) => (
        <Notice
          key={at}
          tone="yellow"
          title={`Incompatible: ${INCOMPATIBILITY[reason.code].label}`}
        >
          <Detail {...reason} />
          <Text inherit mt={4}>
            {INCOMPATIBILITY[reason.code].nextStep}
          </Text>
        </Notice>
      ))}
      {tool.warnings.map((warning, at) => (
        <Notice key={at} tone="gray" title="Warning">
          <Detail {...warning} />
        </Notice>
      ))}
    </>
  )
}
