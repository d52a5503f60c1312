import { Button } from '@mantine/core'
import { IconTool } from '@tabler/icons-react'
import { type ReactNode, useEffect } from 'react'
import { Link, Redirect } from 'wouter'
import type { CallDetail } from '../../../shared/contract/tasks.ts'
import { FRESHNESS } from '../../../shared/explanations.ts'
import { Empty, Loading, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { playgroundRoute } from '../../services/playground-route.ts'
import { navigate } from '../../services/route.ts'
import { NoTools } from '../catalog/no-tools.tsx'
import { toolKey } from '../catalog/tool-rows.ts'
import { openRecorded, useBenches } from './benches.ts'

function SourceWithoutTools({ source }: { source: string }): ReactNode {
  const query = useEngine('sources.get', { source }, ['sources', 'catalog'])
  const restart = useAction('sources.restart')
  const actions = (
    <>
      <Button loading={restart.isPending} onClick={() => restart.mutate({ source })}>
        Restart
      </Button>
      <Button variant="default" component={Link} to={`/sources/${source}`}>
        Open the Source
      </Button>
    </>
  )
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

function Opened({ call, agent }: { call: CallDetail; agent?: string }): ReactNode {
  const store = useBenches()
  useEffect(() => {
    const { source_id, native_tool_name } = call
    if (source_id === null || native_tool_name === null) return
    openRecorded(store, toolKey({ source_id, native_tool_name }), call)
    navigate(playgroundRoute({ source_id, native_tool_name }, agent), { replace: true })
  }, [store, call, agent])
  if (call.source_id !== null && call.native_tool_name !== null) return null
  return <Empty title="Nothing to replay">This Call asked for a name that meant no Tool.</Empty>
}

/** `?call=` loads a recorded Call's arguments and result. It runs nothing. */
export function RecordedCall({ id, agent }: { id: string; agent?: string }): ReactNode {
  const query = useEngine('calls.get', { id }, ['calls'])
  return <QueryView query={query}>{(call) => <Opened call={call} agent={agent} />}</QueryView>
}
