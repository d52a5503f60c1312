import type { ReactNode } from 'react'
import { revealed, REVEALED } from '../../shared/invisible.ts'
import classes from './untrusted.module.css'

const MARK = new RegExp(`(${REVEALED.source})`)

/** Past this many, marks stay plain text, so that a flood of them costs no elements. */
const MAX_MARKS = 200

function marked(text: string): ReactNode {
  const shown = revealed(text)
  const parts = shown === text ? undefined : shown.split(MARK)
  if (!parts || parts.length > 2 * MAX_MARKS) return shown
  return parts.map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <mark key={at} className={classes.hidden} title="An invisible character">
        {part}
      </mark>
    ),
  )
}

interface UntrustedProps {
  text: string
  mono?: boolean
  /** Keeps line breaks and wraps long words. */
  block?: boolean
}

/** Text from a server or an Agent: never markup, with invisible characters shown. */
export function Untrusted({ text, mono, block }: UntrustedProps): ReactNode {
  return (
    <bdi className={classes.text} data-mono={mono} data-block={block}>
      {marked(text)}
    </bdi>
  )
}
