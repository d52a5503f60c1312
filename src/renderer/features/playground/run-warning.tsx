import { Stack, Text } from '@mantine/core'
import type { Effect } from '../../../shared/contract/effect.ts'
import type { Invoke } from '../../../shared/contract/index.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { askFirst } from '../../components/confirm.ts'
import { EffectSummary } from '../../components/effect-summary.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { showFailureOf } from '../../services/toast.ts'

/** Why repeating this Call could do its work twice without the user expecting it. */
function riskOfRepeating({ outcome, resolution }: RecordedCall): string | undefined {
  if (outcome === null) return 'This Call is still running'
  if (outcome !== 'outcome_unknown' || resolution?.verdict === 'did_not_run') return undefined
  return resolution ? 'You marked this Call “It ran”' : 'This Call may already have run'
}

interface IntendedRun {
  source: Source
  name: string
  effect: Effect
  /** The recorded Call that the arguments came from. */
  replayed: RecordedCall | undefined
  start: () => void
}

/** Starts the run, after one question if it repeats a doubtful Call or may destroy data. */
export async function startOrAsk(invoke: Invoke, run: IntendedRun): Promise<void> {
  const { source, name, effect, replayed, start } = run
  const which = { source: source.source_id, native_tool_name: name }
  // The verdict may have changed since the Call was opened, or the Call may have been pruned.
  const earlier = replayed && (await invoke('calls.get', { id: replayed.id }).catch(() => replayed))
  const risk = earlier && riskOfRepeating(earlier)
  const destroys = effect.destructive && !(await invoke('playground.recall', which)).warned
  if (!risk && !destroys) {
    start()
    return
  }
  const note = earlier?.resolution?.note
  askFirst({
    title: risk ?? 'This Call may destroy data',
    action: 'Run anyway',
    body: (
      <Stack gap="sm">
        {risk && <Text>Running it again sends a new Call, which may do the same work twice.</Text>}
        {risk && note && (
          <Text c="dimmed">
            Your note: <Untrusted text={note} />
          </Text>
        )}
        {destroys && (
          <>
            <EffectSummary effect={effect} />
            <Text>
              It runs for real on <Untrusted text={source.source_name} />. You are asked once for{' '}
              <Untrusted mono text={name} />.
            </Text>
          </>
        )}
      </Stack>
    ),
    onConfirm() {
      start()
      if (destroys) showFailureOf('accept the warning', invoke('playground.acceptWarning', which))
    },
  })
}
