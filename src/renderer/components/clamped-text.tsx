import { Anchor, Text } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import { shortened } from '../../shared/text.ts'
import { Untrusted } from './untrusted.tsx'

const CHARACTERS_PER_LINE = 70

/** A server's description, as plain text. A long one shows its opening until it is asked for. */
export function ClampedText({
  text,
  lines,
  size = 'xs',
}: {
  text: string
  lines: number
  size?: 'xs' | 'sm'
}): ReactNode {
  const [whole, setWhole] = useState(false)
  const length = lines * CHARACTERS_PER_LINE
  const isLong = text.length > length * 1.25 || text.split('\n', lines + 2).length > lines + 1
  return (
    <Text
      size={size}
      c={size === 'xs' ? 'dimmed' : undefined}
      style={{ whiteSpace: whole || !isLong ? 'pre-wrap' : undefined, overflowWrap: 'anywhere' }}
    >
      <Untrusted text={isLong && !whole ? shortened(text, length) : text} />{' '}
      {isLong && (
        <Anchor
          component="button"
          fw={500}
          inherit
          aria-expanded={whole}
          onClick={() => setWhole(!whole)}
        >
          {whole ? 'Less' : 'More'}
        </Anchor>
      )}
    </Text>
  )
}
