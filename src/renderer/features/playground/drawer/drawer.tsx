import { Tabs } from '@mantine/core'
import { useSessionStorage } from '@mantine/hooks'
import { memo, type ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Source } from '../../../../shared/contract/sources.ts'
import { slotTabs } from '../../../app/slot.tsx'
import type { Tab } from '../../../components/route-tabs.tsx'
import { useBenches } from '../state/benches.ts'
import { isListed, keyOf, type Subject } from '../state/subject.ts'
import { Definition, ServerFacts } from './facts.tsx'
import { History } from './history.tsx'
import { Logs } from './logs.tsx'
import tabs from '../../../components/route-tabs.module.css'
import classes from './drawer.module.css'

interface DrawerProps {
  source: Source
  subject: Subject | undefined
}

/** What passed between Toolwatch and the server, earlier runs, and what the server says of itself. */
export const Drawer = memo(function Drawer({ source, subject }: DrawerProps): ReactNode {
  const [tab, setTab] = useSessionStorage({
    key: 'playground: tab',
    defaultValue: '',
    getInitialValueInEffect: false,
  })
  const callId = useStore(useBenches(), ({ benches }) => {
    const run = subject && benches.get(keyOf(subject))?.run
    return run?.phase === 'ended' ? run.call.id : undefined
  })
  const ofSubject =
    subject && isListed(subject)
      ? [
          {
            id: 'history',
            title: 'History',
            content: <History subject={subject} callId={callId} />,
          },
          {
            id: 'definition',
            title: 'Definition',
            content: <Definition source={source} subject={subject} />,
          },
        ]
      : []
  const all: Tab[] = [
    ...slotTabs('playground.tab', { sourceId: source.source_id, callId }),
    { id: 'logs', title: 'Logs', content: <Logs source={source} /> },
    ...ofSubject,
    { id: 'server', title: 'Server', content: <ServerFacts source={source} /> },
  ]
  const chosen = all.find(({ id }) => id === tab) ?? all[0]
  return (
    <Tabs
      value={chosen?.id}
      onChange={(next) => next && setTab(next)}
      keepMounted={false}
      classNames={{
        root: tabs.column,
        list: tabs.list,
        tab: `${tabs.tab} ${classes.tab}`,
        panel: tabs.column,
      }}
    >
      <Tabs.List>
        {all.map(({ id, title }) => (
          <Tabs.Tab key={id} value={id}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {chosen && <Tabs.Panel value={chosen.id}>{chosen.content}</Tabs.Panel>}
    </Tabs>
  )
})
