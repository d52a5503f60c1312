import type { ReactNode } from 'react'
import classes from './two-lines.module.css'

/** The height of a `DataTable` row that holds `TwoLines`. */
export const TWO_LINE_ROW = 50

/** A table cell with a quieter line under the main one. */
export function TwoLines({
  children,
  under,
}: {
  children: ReactNode
  under: ReactNode
}): ReactNode {
  return (
    <div className={classes.lines}>
      <div>{children}</div>
      <div>{under}</div>
    </div>
  )
}
