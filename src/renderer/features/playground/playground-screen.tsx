import { NativeSelect } from '@mantine/core'
import { useMediaQuery } from '@mantine/hooks'
import { type ReactNode, useDeferredValue, useEffect } from 'react'
import { Page } from '../../components/page.tsx'
import { isNotFound, QueryView } from '../../components/states.tsx'
import { useAgents } from '../../services/reads.ts'
import { routeTo, useFilters } from '../../services/route.ts'
import { toolKey, useTool } from '../catalog/tool-rows.ts'
import { useBenches } from './benches.ts'
import { FirstTool } from './first-tool.tsx'
import { Replay } from './replay.tsx'
import { ToolList, ToolListButton } from './tool-list.tsx'
import { Workbench } from './workbench.tsx'
import classes from './playground.module.css'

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
      maw={220}
      value={agent}
      data={[{ value: '', label: 'Run as Playground' }, ...choices]}
      onChange={({ target }) => setFilters({ agent: target.value })}
    />
  )
}

function SelectedTool({
  source,
  name,
  agent,
}: {
  source: string
  name: string
  agent?: string
}): ReactNode {
  const store = useBenches()
  const query = useTool(source, name)
  useEffect(
    () => store.setState({ lastRoute: routeTo('/playground', { source, tool: name, agent }) }),
    [store, source, name, agent],
  )
  // An edit of the server may drop the Tool. Its arguments and Restart and run have to stay.
  const isGone = isNotFound(query.error)
  const latest = isGone || query.isSuccess ? query.data : undefined
  // A large form is drawn in slices, while the list goes on answering the arrow keys.
  const tool = useDeferredValue(latest ?? null, null)
  if (!tool) return <QueryView query={query}>{() => null}</QueryView>
  const isLeaving = query.isPlaceholderData || !latest || toolKey(latest) !== toolKey(tool)
  return <Workbench isLeaving={isLeaving} tool={tool} agent={agent} isGone={isGone} />
}

export function PlaygroundScreen(): ReactNode {
  const [{ source, tool, agent, call }] = useFilters()
  const isWide = useMediaQuery('(width >= 1150px)', true, { getInitialValueInEffect: false })

  function content(): ReactNode {
    if (call) return <Replay id={call} />
    if (source && tool) return <SelectedTool source={source} name={tool} agent={agent} />
    return <FirstTool source={source} agent={agent} />
  }

  return (
    <Page title="Playground" meta={!isWide && <ToolListButton />} actions={<RunAs />}>
      <div className={classes.screen}>
        {isWide && <ToolList className={classes.side} />}
        <div className={classes.column}>{content()}</div>
      </div>
    </Page>
  )
}
