import type { ReactNode } from 'react'
import classes from './box-list.module.css'

/** `li` rows of any height in one frame, for what must be read whole and so cannot be a table. */
export function BoxList({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul className={classes.list} aria-label={label}>
      {children}
    </ul>
  )
}
