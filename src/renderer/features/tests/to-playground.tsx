import { Button, Checkbox, Group, Modal, Stack, Text } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { OpenedFile, StepRequest } from '../../../shared/contract/test-files.ts'
import { layOut } from '../../../shared/lay-out.ts'
import { counted } from '../../../shared/text.ts'
import { ErrorNotice } from '../../components/notice.tsx'
import { useAction } from '../../services/engine.ts'
import { playgroundStepRoute } from '../../services/playground-route.ts'
import { navigate } from '../../services/route.ts'
import { useFileRuns } from './runs.ts'

interface ToPlaygroundProps {
  opened: OpenedFile
  test: number
  step: number
  /** As the failed run sent it. */
  request: StepRequest
}

function show(source: string, { kind, name, arguments_json }: StepRequest): void {
  const args = layOut(arguments_json)
  if (kind === 'read') navigate(playgroundStepRoute({ source, uri: name }))
  else if (kind === 'call') navigate(playgroundStepRoute({ source, tool: name, args }))
  else navigate(playgroundStepRoute({ source, prompt: name, args }))
}

/** Asks first, since it may add a Connection, restart a server and make Calls. */
export function ToPlayground({ opened, test, step, request }: ToPlaygroundProps): ReactNode {
  const { file, servers_digest } = opened
  const which = { file, test, servers_digest, variables: useFileRuns(file).variables }
  const [asking, setAsking] = useState<{ adds: boolean }>()
  const [leadsUp, setLeadsUp] = useState(true)
  const look = useAction('tests.toPlayground', {
    onSuccess: ({ source_id }) => setAsking({ adds: !source_id }),
  })
  const open = useAction('tests.toPlayground', {
    inlineError: true,
    onSuccess: (ready) => ready.source_id && show(ready.source_id, ready.request ?? request),
  })
  const close = (): void => {
    setAsking(undefined)
    open.reset()
  }
  return (
    <>
      <Button size="xs" variant="default" onClick={() => look.mutate(which)}>
        Open in the Playground
      </Button>
      <Modal opened={asking !== undefined} title="Open this step in the Playground" onClose={close}>
        <Stack gap="sm">
          {asking?.adds && (
            <Text>The Playground needs a Connection to this server, so one will be added.</Text>
          )}
          <Checkbox
            label={
              step === 0 ? 'Start afresh' : `Start afresh, and run ${counted(step, 'earlier step')}`
            }
            description="Restarts the Playground’s own server, so that the step meets the same code and the same state as in the test."
            checked={leadsUp}
            onChange={({ currentTarget }) => setLeadsUp(currentTarget.checked)}
          />
          <ErrorNotice error={open.error} />
        </Stack>
        <Group justify="end" gap="xs" mt="lg">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button
            data-autofocus
            loading={open.isPending}
            onClick={() =>
              open.mutate({ ...which, add: true, before_step: leadsUp ? step : undefined })
            }
          >
            Open
          </Button>
        </Group>
      </Modal>
    </>
  )
}
