import { Switch } from '@mantine/core'
import { useThrottledValue } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect } from 'react'
import { objectOf, parseObject } from '../../../mcp/json.ts'
import { counted } from '../../../shared/text.ts'
import { SECOND } from '../../../shared/time.ts'
import { ErrorNotice } from '../../components/notice.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { useAction } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'
import { isUnderWay, type Request, useBench, useBenches } from './state/benches.ts'
import { createRunner } from './state/runs.ts'
import { useSession } from './state/session.ts'
import { keyOf } from './state/subject.ts'

/** Follows a resource, and reads it again after an update for as long as it is on the screen. */
export function Subscription({ uri, request }: { uri: string; request: Request }): ReactNode {
  const { source } = request.subject
  const runner = createRunner(useServices(), useBenches(), request.subject)
  const declared = useSession(source, ({ greeting }) => greeting?.capabilities_json)
  const followed = useSession(source, (state) => state.subscriptions.find((it) => it.uri === uri))
  const subscribe = useAction('playground.subscribe', { inlineError: true })

  // A server may announce an update for every read.
  const latest = useThrottledValue(
    followed?.updated_at && `${followed.updates} ${followed.updated_at}`,
    SECOND,
  )
  const isRunning = isUnderWay(useBench(keyOf(request.subject))?.run)
  const {
    mutate: refresh,
    isPending,
    variables: covered,
  } = useMutation({
    mutationFn: (_update: string) => runner.start(request, 'refresh'),
  })
  useEffect(() => {
    if (latest && latest !== covered && !isRunning && !isPending) refresh(latest)
  }, [latest, covered, isRunning, isPending, refresh])

  if (objectOf(parseObject(declared ?? '{}')?.resources).subscribe !== true) return null
  const news = followed?.updated_at ? (
    <>
      {counted(followed.updates, 'update')}, the last <RelativeTime at={followed.updated_at} />
    </>
  ) : (
    followed && 'No update yet'
  )
  return (
    <>
      <Switch
        mt={6}
        size="xs"
        label="Subscribe"
        description={news}
        checked={subscribe.isPending ? subscribe.variables.on : followed !== undefined}
        onChange={({ target }) => subscribe.mutate({ source, uri, on: target.checked })}
      />
      <ErrorNotice error={subscribe.error} />
    </>
  )
}
