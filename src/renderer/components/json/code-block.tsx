import { Text } from '@mantine/core'
import { memo, type ReactNode, useMemo, useState } from 'react'
import { revealed } from '../../../shared/invisible.ts'
import { layOut } from '../../../shared/lay-out.ts'
import { MIB } from '../../../shared/limits.ts'
import { CopyButton } from '../copy.tsx'
import { chunksOf, colouredRuns } from './lay-out.ts'
import classes from './json.module.css'

const SHOWN_CHARACTERS = MIB / 2

function coloured(text: string): ReactNode {
  return colouredRuns(text).map((run, at) =>
    run.kind ? (
      <span key={at} className={classes[run.kind]}>
        {run.text}
      </span>
    ) : (
      run.text
    ),
  )
}

/** Its text is always in the page, to select and to find; it is coloured once it comes into view. */
const LaterChunk = memo(function LaterChunk(props: { text: string; isJson: boolean }): ReactNode {
  const [seen, setSeen] = useState(false)
  const watch = (element: HTMLDivElement): (() => void) => {
    const observer = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) setSeen(true)
    })
    observer.observe(element)
    return () => observer.disconnect()
  }
  return (
    <div className={classes.later} ref={props.isJson && !seen ? watch : undefined}>
      {props.isJson && seen ? coloured(props.text) : props.text}
    </div>
  )
})

interface CodeBlockProps {
  text: string
  isJson?: boolean
}

/** Untrusted text of any length, in a frame with a button that copies the original. */
export const CodeBlock = memo(function CodeBlock({
  text,
  isJson = false,
}: CodeBlockProps): ReactNode {
  const [first, ...later] = useMemo(() => {
    const shown = text.slice(0, SHOWN_CHARACTERS)
    return chunksOf(isJson ? revealed(layOut(shown)) : shown)
  }, [text, isJson])
  return (
    <div className={classes.frame}>
      <div className={classes.copy}>
        <CopyButton label={isJson ? 'JSON' : 'text'} value={text} />
      </div>
      <div className={`${classes.colours} ${classes.text}`}>
        <div>{first && isJson ? coloured(first.text) : (first?.text ?? ' ')}</div>
        {later.map((chunk, at) => (
          <LaterChunk key={at} text={chunk.text} isJson={isJson && !chunk.midLine} />
        ))}
      </div>
      {text.length > SHOWN_CHARACTERS && (
        <Text size="xs" c="dimmed" px={10} pb={8}>
          The rest is too long to show. Copy gives all of it.
        </Text>
      )}
    </div>
  )
})
