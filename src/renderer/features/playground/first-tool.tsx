import { Button } from '@mantine/core'
import { IconTool } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link, Redirect } from 'wouter'
import { FRESHNESS } from '../../../shared/explanations.ts'
import { ONLY_FOR_CLIENTS, waitsForClient } from '../../../shared/words/sessions.ts'
import { RestartButton } from '../../components/restart-button.tsx'
import { Empty, Loading, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { playgroundRoute } from '../../services/playground-route.ts'
import { NoTools } from '../catalog/no-tools.tsx'
import { useBenches } from './benches.ts'

function SourceWithoutTools({ source }: { source: string }): ReactNode {
  const query = useEngine('sources.get', { source }, ['sources', 'catalog'])
  const waits = query.data && waitsForClient(query.data)
  const actions = query.data && (
    <>
      {!waits && <RestartButton source={query.data} />}
      <Button variant="default" component={Link} to={`/sources/${source}`}>
        Open the Source
      </Button>
    </>
  )
  if (waits) {
    return (
      <Empty icon={IconTool} title={ONLY_FOR_CLIENTS.label} action={actions}>
        {ONLY_FOR_CLIENTS.meaning}
      </Empty>
    )
  }
  return (
    <QueryView query={query}>
      {({ source_name, checking, last_check, freshness }) =>
        checking && !last_check ? (
          <Loading />
        ) : (
          <Empty icon={IconTool} title={`${source_name} has no Tools`} action={actions}>
            <Untrusted block text={last_check?.failure?.message ?? FRESHNESS[freshness].meaning} />
          </Empty>
        )
      }
    </QueryView>
  )
}

/** A route that names no Tool goes on to the one last used, or to the first that can run. */
export function FirstTool({ source, agent }: { source?: string; agent?: string }): ReactNode {
  const { lastRoute } = useBenches().getState()
  const usable = useEngine('tools.list', { source, compatible: true, limit: 1 }, ['catalog'])
  const any = useEngine('tools.list', { source, limit: 1 }, ['catalog'])
  if (lastRoute && !source && !agent) return <Redirect to={lastRoute} replace />
  return (
    <QueryView query={usable.data?.total === 0 ? any : usable}>
      {({ tools: [first] }) => {
        if (first) return <Redirect to={playgroundRoute(first, agent)} replace />
        return source ? <SourceWithoutTools source={source} /> : <NoTools />
      }}
    </QueryView>
  )
}
