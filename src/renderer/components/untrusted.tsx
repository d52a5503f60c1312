import type { ReactNode } from 'react'
import classes from './untrusted.module.css'

/** Characters that draw nothing or reorder what follows, bar white space and those inside emoji. */
const HIDDEN =
  /((?![\t\n\r]|(?<=\p{Emoji}\uFE0F?)(?:\u200D|\uFE0F))[\p{Cc}\p{Default_Ignorable_Code_Point}])/u

/** Past this many, marks are plain text, so that a flood of them costs no elements. */
const MAX_MARKS = 200

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`
}

function revealed(text: string): ReactNode {
  const parts = text.split(HIDDEN)
  if (parts.length === 1) return text
  if (parts.length > 2 * MAX_MARKS) {
    return parts.map((part, at) => (at % 2 === 0 ? part : `‹${codeOf(part)}›`)).join('')
  }
  return parts.map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <mark key={at} className={classes.hidden} title="An invisible character">
        {codeOf(part)}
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
      {revealed(text)}
    </bdi>
  )
}
