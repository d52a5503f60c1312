import { Splitter } from '@mantine/core'
import { useLocalStorage } from '@mantine/hooks'
import { type ReactNode, useState } from 'react'
import classes from './playground.module.css'

interface PanesProps {
  /** Names the divider, and its place in storage. */
  label: string
  orientation: 'horizontal' | 'vertical'
  /** The first pane's share, in percent, until the user drags the divider. */
  share: number
  children: [ReactNode, ReactNode]
}

/** Two panes with a divider that remembers its place. */
export function Panes({ label, orientation, share, children }: PanesProps): ReactNode {
  const [stored, store] = useLocalStorage<number>({
    key: `playground: ${label}`,
    getInitialValueInEffect: false,
  })
  const [first] = useState(stored ?? share)
  return (
    <Splitter
      className={classes.panes}
      orientation={orientation}
      lineSize={1}
      handleColor="var(--border)"
      withHandle={false}
      getHandleProps={() => ({ 'aria-label': label })}
      onSizeChange={([size]) => store(Number(size))}
    >
      <Splitter.Pane className={classes.pane} defaultSize={first} min={15}>
        {children[0]}
      </Splitter.Pane>
      <Splitter.Pane className={classes.pane} defaultSize={100 - first} min={8}>
        {children[1]}
      </Splitter.Pane>
    </Splitter>
  )
}
