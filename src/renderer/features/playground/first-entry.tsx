import { Button } from '@mantine/core'
import { IconTool } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link, Redirect } from 'wouter'
import type { Source } from '../../../shared/contract/sources.ts'
import { FRESHNESS } from '../../../shared/explanations.ts'
import { ONLY_FOR_CLIENTS, waitsForClient } from '../../../shared/words/sessions.ts'
import { Empty, Loading, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { playgroundRoute } from '../../services/playground-route.ts'
import { useSources } from '../../services/reads.ts'
import { routeTo } from '../../services/route.ts'
import { NoTools } from '../catalog/no-tools.tsx'
import { useEntries } from './list/entries.ts'
import { useBenches } from './state/benches.ts'
import { useRestart } from './state/restart.ts'
import { routeOf } from './state/subject.ts'

function NothingOffered({ source }: { source: Source }): ReactNode {
  const { source_id, source_name, checking, last_check, freshness } = source
  const restart = useRestart(source)
  const waits = waitsForClient(source)
  if (!waits && checking && !last_check) return <Loading />
  const actions = (
    <>
      {!waits && (
        <Button loading={restart.isPending} onClick={restart.start}>
          Restart
        </Button>
      )}
      <Button variant="default" component={Link} to={`/sources/${source_id}`}>
        Open the Source
      </Button>
    </>
  )
  const cause = last_check?.failure?.message ?? FRESHNESS[freshness].meaning
  return (
    <Empty
      icon={IconTool}
      title={waits ? ONLY_FOR_CLIENTS.label : `${source_name} has no Tools`}
      action={actions}
    >
      <Untrusted block text={waits ? ONLY_FOR_CLIENTS.meaning : cause} />
    </Empty>
  )
}

/** A route that names only a Source goes on to the first thing of it that can run. */
export function FirstEntry({ source, agent }: { source: Source; agent?: string }): ReactNode {
  const { entries, catalog, isListing } = useEntries(source)
  const first = entries.find(({ incompatible }) => !incompatible) ?? entries[0]
  return (
    <QueryView query={catalog}>
      {() => {
        if (first) return <Redirect to={routeOf(first, agent)} replace />
        return isListing ? <Loading /> : <NothingOffered source={source} />
      }}
    </QueryView>
  )
}

/** A route that names nothing goes on to what was last used, or to the first Tool that can run. */
export function FirstSource({ agent }: { agent?: string }): ReactNode {
  const { lastShown: last } = useBenches().getState()
  const usable = useEngine('tools.list', { compatible: true, limit: 1 }, ['catalog'])
  const any = useEngine('tools.list', { limit: 1 }, ['catalog'])
  const sources = useSources().data?.sources ?? []
  const toolless = sources.find(
    ({ deleted, last_check }) =>
      !deleted && (last_check?.server?.has_prompts || last_check?.server?.has_resources),
  )
  if (last && !agent && sources.some(({ source_id }) => source_id === last.subject.source))
    return <Redirect to={routeOf(last.subject, last.agent)} replace />
  return (
    <QueryView query={usable.data?.total === 0 ? any : usable}>
      {({ tools: [first] }) => {
        if (first) return <Redirect to={playgroundRoute(first, agent)} replace />
        if (!toolless) return <NoTools />
        return <Redirect to={routeTo('/playground', { source: toolless.source_id })} replace />
      }}
    </QueryView>
  )
}
