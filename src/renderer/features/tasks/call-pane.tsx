import { Button, Group } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconPlayerPlay } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { CallDetail, RecordedCall } from '../../../shared/contract/tasks.ts'
import { calledName } from '../../../shared/words/calls.ts'
import { Slot } from '../../app/slot.tsx'
import { Pane, Split } from '../../components/split.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo, useFilters } from '../../services/route.ts'
import { CallDetails } from './call-details.tsx'

type OnResolved = (call: RecordedCall) => void

function Replay({ call }: { call: CallDetail }): ReactNode {
  const { id, source_id, native_tool_name } = call
  if (source_id === null || (native_tool_name ?? call.read_name) === null) return null
  const asRecorded = call.arguments_json !== null && !call.arguments_masked && !call.arguments_cut
  return (
    <Button
      size="xs"
      variant="default"
      component={Link}
      to={routeTo('/playground', { call: id })}
      title="Opens the Playground with these arguments. Nothing is sent until you run it."
      leftSection={<IconPlayerPlay size={13} />}
    >
      {asRecorded ? 'Replay' : 'Edit and replay'}
    </Button>
  )
}

function CallPane({ id, onResolved }: { id: string; onResolved?: OnResolved }): ReactNode {
  const [, setFilters] = useFilters()
  const first = useEngine('calls.get', { id }, [], { keepPrevious: true })
  // A Call with a known Outcome never changes, so its payloads are not read again and again.
  const mayChange = first.data?.id === id && [null, 'outcome_unknown'].includes(first.data.outcome)
  const live = useEngine('calls.get', { id }, ['calls'], { enabled: mayChange })
  const query = live.data ? live : first
  const close = (): void => setFilters({ call: null })
  useHotkeys([['Escape', close]])
  return (
    <Pane
      label="Call"
      title={query.data ? <Untrusted text={calledName(query.data)} /> : 'Call'}
      action={
        query.data && (
          <Group gap={6} wrap="nowrap" key={query.data.id}>
            <Replay call={query.data} />
            <Slot name="call.actions" props={{ callId: query.data.id }} />
          </Group>
        )
      }
      onClose={close}
    >
      <QueryView query={query}>
        {(call) => <CallDetails key={call.id} call={call} onResolved={onResolved} />}
      </QueryView>
    </Pane>
  )
}

/** A list, with the Call that the route names beside it. */
export function WithCallPane(split: { children: ReactNode; onResolved?: OnResolved }): ReactNode {
  const [{ call }] = useFilters()
  return (
    <Split pane={call && <CallPane id={call} onResolved={split.onResolved} />}>
      {split.children}
    </Split>
  )
}
