import { Tabs } from '@mantine/core'
import { Fragment, useDeferredValue } from 'react'
import type { ReactNode } from 'react'
import { formatCount } from '../../shared/text.ts'
import { useFilters } from '../services/route.ts'
import classes from './route-tabs.module.css'

export interface Tab {
  id: string
  title: string
  /** Shown after the title, unless it is zero. */
  count?: number
  /** Fills a column that does not scroll, like the children of `Page`. */
  content: ReactNode
}

interface RouteTabsProps {
  tabs: readonly Tab[]
  /** Shown over every tab; it takes no room when it renders nothing. */
  above?: ReactNode
}

/** Tabs whose choice is the route's `?tab=`. Only the chosen one is mounted. */
export function RouteTabs({ tabs, above }: RouteTabsProps): ReactNode {
  const [{ tab }, setFilters] = useFilters()
  const chosen = tabs.find(({ id }) => id === tab) ?? tabs[0]
  // The tab answers at once, and its content is rendered in slices. The old content goes at once
  // too, or it would take keys and clicks under the new tab's name.
  const shownId = useDeferredValue(chosen?.id)
  return (
    <Tabs
      value={chosen?.id}
      onChange={(id) => setFilters({ tab: id })}
      keepMounted={false}
      classNames={{ root: classes.column, list: classes.list, tab: classes.tab }}
    >
      <div className={classes.above}>{above}</div>
      <Tabs.List>
        {tabs.map(({ id, title, count = 0 }) => (
          <Tabs.Tab key={id} value={id}>
            {title}
            {count > 0 && <span className={classes.count}> {formatCount(count)}</span>}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {chosen && (
        <Tabs.Panel value={chosen.id} className={classes.column}>
          <Fragment key={chosen.id}>{shownId === chosen.id && chosen.content}</Fragment>
        </Tabs.Panel>
      )}
    </Tabs>
  )
}
