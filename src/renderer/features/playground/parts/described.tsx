import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { JsonObject } from '../../../../mcp/json.ts'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { textIn } from '../state/session.ts'

/** A definition's title and description. */
export function Described({ definition }: { definition: JsonObject | undefined }): ReactNode {
  const title = textIn(definition, 'title')
  const description = textIn(definition, 'description')
  if (title === undefined && description === undefined) return null
  return (
    <div>
      {title && (
        <Text size="sm" fw={600} truncate>
          <Untrusted text={title} />
        </Text>
      )}
      {description && <ClampedText size="sm" lines={3} text={description} />}
    </div>
  )
}
