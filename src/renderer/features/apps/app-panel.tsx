import { ActionIcon, Text, Tooltip } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconArrowsMaximize, IconArrowsMinimize, IconReload, IconX } from '@tabler/icons-react'
import type { Icon } from '@tabler/icons-react'
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { useStore } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import type { PlaygroundState } from '../../../shared/contract/playground-session.ts'
import { Loading, Unavailable } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'
import { Activity } from './activity.tsx'
import { LinkQuestion, NotStarted, PhaseNotice, ToolsOnly } from './app-notices.tsx'
import { type AppRun, createAppStore } from './app-state.ts'
import { INLINE_MAX_HEIGHT } from './host-context.ts'
import { type Host, hostApp } from './host.ts'
import classes from './apps.module.css'

/** Until the App says how tall it is. */
const FIRST_HEIGHT = 270

function Control(props: { label: string; icon: Icon; onClick: () => void }): ReactNode {
  return (
    <Tooltip label={props.label}>
      <ActionIcon size="sm" aria-label={props.label} onClick={props.onClick}>
        <props.icon size={14} />
      </ActionIcon>
    </Tooltip>
  )
}

interface ShownAppProps {
  run: AppRun
  session: PlaygroundState
  onReload: () => void
}

function ShownApp({ run, session, onReload }: ShownAppProps): ReactNode {
  const services = useServices()
  const [store] = useState(createAppStore)
  const state = useStore(
    store,
    useShallow(({ entries: _, ...rest }) => rest),
  )
  const { phase, opened, modes, link } = state
  const height = state.height ?? (phase === 'silent' ? FIRST_HEIGHT / 3 : FIRST_HEIGHT)
  const place = useRef<HTMLDivElement>(null)
  const host = useRef<Host>(undefined)

  const start = useEffectEvent((element: HTMLElement) =>
    hostApp({ services, store, run, place: element }),
  )
  // A layout effect is cleaned up while the frame is still in the page.
  useLayoutEffect(() => {
    host.current = place.current ? start(place.current) : undefined
    return host.current?.stop
  }, [])
  useEffect(() => host.current?.listsChanged(), [session.lists_revision])

  // The Playground shows a server's question behind an App that fills the window.
  const asked = session.questions.length > 0
  const full = state.mode === 'fullscreen' && phase === 'running'
  useHotkeys(full ? [['Escape', () => store.setState({ mode: 'inline' })]] : [])
  useEffect(() => {
    if (asked && full) store.setState({ mode: 'inline' })
  }, [asked, full, store])

  const framed = phase === 'starting' || phase === 'silent' || phase === 'running'
  return (
    <section aria-label="App" className={classes.app} data-full={full || undefined}>
      <div className={classes.head}>
        <h4>App</h4>
        <Text span c="dimmed" size="xs" mr="auto" truncate>
          <Untrusted mono text={run.uri} />
        </Text>
        <Control label="Reload the App" icon={IconReload} onClick={onReload} />
        {phase === 'running' && modes.includes('fullscreen') && (
          <Control
            label={full ? 'Leave full screen' : 'Full screen'}
            icon={full ? IconArrowsMinimize : IconArrowsMaximize}
            onClick={() => store.setState({ mode: full ? 'inline' : 'fullscreen' })}
          />
        )}
        {framed && (
          <Control label="Close the App" icon={IconX} onClick={() => host.current?.close()} />
        )}
      </div>
      <PhaseNotice state={state} onReload={onReload} />
      {link && <LinkQuestion key={link.url} link={link} />}
      <div
        ref={place}
        hidden={!framed}
        className={classes.place}
        data-border={opened?.prefers_border || undefined}
        style={full ? undefined : { height: Math.max(0, Math.min(height, INLINE_MAX_HEIGHT)) }}
      />
      {opened && <Activity store={store} policy={opened.policy} />}
    </section>
  )
}

/** A Tool's App. It is read again whenever its server has been restarted. */
export function AppPanel(run: AppRun): ReactNode {
  const [reloads, setReloads] = useState(0)
  const [startedFor, setStartedFor] = useState<string>()
  const topics = ['playground', 'sources'] as const
  const {
    data: session,
    error,
    refetch,
  } = useEngine('playground.state', { source: run.sourceId }, topics)
  // Only once the server runs again: reading the App would start one that made way for a client's.
  const [restarts, setRestarts] = useState<number>()
  if (session && session.restarts !== restarts && (session.greeting || restarts === undefined))
    setRestarts(session.restarts)
  if (error) return <Unavailable error={error} onRetry={() => void refetch()} />
  if (!session) return <Loading />
  if (session.tools_only) return <ToolsOnly sourceId={run.sourceId} />
  // Opening a recorded Call runs nothing, and an App makes Calls by itself.
  if (run.recorded && startedFor !== run.callId)
    return <NotStarted onStart={() => setStartedFor(run.callId)} />
  return (
    <ShownApp
      key={`${run.callId} ${run.uri} ${restarts} ${reloads}`}
      run={run}
      session={session}
      onReload={() => setReloads(reloads + 1)}
    />
  )
}
