import { NativeSelect } from '@mantine/core'
import { useMediaQuery } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { Page } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useAgents, useSources } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { ClientButton } from './client/client-dialog.tsx'
import { FirstSource } from './first-entry.tsx'
import { EntryList, EntryListButton } from './list/entry-list.tsx'
import { Replay } from './replay.tsx'
import { SourceBench } from './source-bench.tsx'
import { WatchButton } from './watch.tsx'
import classes from './parts/playground.module.css'

function RunAs(): ReactNode {
  const [{ agent = '' }, setFilters] = useFilters()
  const known = useAgents().data?.agents
  const agents = known ?? []
  if (agents.length === 0 && agent === '') return null
  const choices = agents.map(({ id, name }) => ({ value: id, label: `Run as ${name}` }))
  // A route may name an Agent by its name. One that is gone stays chosen, and its run is refused.
  if (agent !== '' && !agents.some(({ id }) => id === agent)) {
    const isGone = known !== undefined && !agents.some(({ name }) => name === agent)
    choices.push({ value: agent, label: `Run as ${isGone ? 'a removed Agent' : agent}` })
  }
  return (
    <NativeSelect
      aria-label="Run as"
      title="Borrows an Agent’s admission. The Call is still recorded under Playground."
      maw={170}
      value={agent}
      data={[{ value: '', label: 'Run as Playground' }, ...choices]}
      onChange={({ target }) => setFilters({ agent: target.value })}
    />
  )
}

/** A Source that is not among those listed: not yet, or no longer. */
function Unlisted({ source }: { source: string }): ReactNode {
  const query = useEngine('sources.get', { source }, ['sources'])
  return <QueryView query={query}>{(found) => <SourceBench source={found} />}</QueryView>
}

export function PlaygroundScreen(): ReactNode {
  const [{ source: named, prompt, uri, request, agent, call }] = useFilters()
  const isWide = useMediaQuery('(width >= 1150px)', true, { getInitialValueInEffect: false })
  const query = useSources()
  const sources = query.data?.sources ?? []
  const source =
    sources.find(({ source_id }) => source_id === named) ??
    sources.find(({ source_name, deleted }) => source_name === named && !deleted)

  function content(): ReactNode {
    if (call) return <Replay id={call} />
    if (source) return <SourceBench key={source.source_id} source={source} />
    if (!named) return <FirstSource agent={agent} />
    return <QueryView query={query}>{() => <Unlisted source={named} />}</QueryView>
  }

  const actions = (
    <>
      {source?.target?.type === 'stdio' && <WatchButton source={source} />}
      {source?.target && <ClientButton source={source} />}
      {!prompt && !uri && !request && <RunAs />}
    </>
  )
  return (
    <Page
      title="Playground"
      meta={!isWide && source && <EntryListButton source={source} />}
      actions={actions}
    >
      <div className={classes.screen}>
        {isWide && source && <EntryList source={source} />}
        <div className={classes.column}>{content()}</div>
      </div>
    </Page>
  )
}
