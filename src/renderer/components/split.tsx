import { CloseButton } from '@mantine/core'
import type { ReactNode } from 'react'
import classes from './split.module.css'

/** A list, with the `Pane` of its selected row beside it. */
export function Split({ pane, children }: { pane: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={classes.split}>
      <div className={classes.list}>{children}</div>
      {pane}
    </div>
  )
}

interface PaneProps {
  /** What the pane shows, such as "Tool". */
  label: string
  title: ReactNode
  action: ReactNode
  onClose: () => void
  children: ReactNode
}

export function Pane({ label, title, action, onClose, children }: PaneProps): ReactNode {
  return (
    <aside className={classes.pane} aria-label={label}>
      <div className={classes.head}>
        <h2>{title}</h2>
        {action}
        <CloseButton aria-label={`Close the ${label}`} onClick={onClose} />
      </div>
      {children}
    </aside>
  )
}

/** The part of a `Pane` that scrolls. */
export function PaneBody({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.body}>{children}</div>
}
