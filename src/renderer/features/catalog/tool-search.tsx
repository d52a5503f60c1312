import type { KeyboardEvent, ReactNode } from 'react'
import { SearchBox } from '../../components/search-box.tsx'
import classes from './catalog.module.css'

/** The search box above a table of Tools. Enter takes the first match; ↓ goes on to the table. */
export function ToolSearch({
  label = 'Search Tools',
  onSubmit,
}: {
  label?: string
  onSubmit: () => void
}): ReactNode {
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey) onSubmit()
    if (event.key !== 'ArrowDown') return
    event.preventDefault()
    event.currentTarget.closest('nav, main')?.querySelector<HTMLElement>('[role="grid"]')?.focus()
  }

  return (
    <search
      className={classes.search}
      // A popover gives the focus to the element that has this attribute.
      ref={(box) => box?.querySelector('input')?.setAttribute('data-autofocus', '')}
      onKeyDown={onKeyDown}
    >
      <SearchBox label={label} />
    </search>
  )
}
