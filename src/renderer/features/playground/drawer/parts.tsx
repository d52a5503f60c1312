import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import classes from './drawer.module.css'

/** The drawer is too low for a full empty state. */
export function Nothing({ children }: { children: string }): ReactNode {
  return (
    <Text c="dimmed" px="lg" py="sm">
      {children}
    </Text>
  )
}

export function Scrolled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={label} tabIndex={0} className={classes.scrolled}>
      {children}
    </section>
  )
}
