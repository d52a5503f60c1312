import type { ReactNode } from 'react'
import classes from './row-switch.module.css'

interface RowSwitchProps {
  label: string
  on: boolean
  onToggle: () => void
}

/** One element, where Mantine's switch is a tree that makes a long table scroll roughly. */
export function RowSwitch({ label, on, onToggle }: RowSwitchProps): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      aria-label={label}
      aria-checked={on}
      className={classes.switch}
      onClick={onToggle}
    />
  )
}
