import { Modal, Stack, Text } from '@mantine/core'
import { lazy, type ReactNode, Suspense } from 'react'
import type { CallDetail } from '../../../../shared/contract/tasks.ts'
import { revealed } from '../../../../shared/invisible.ts'
import { layOut } from '../../../../shared/lay-out.ts'
import { missingPayload } from '../../../../shared/words/calls.ts'
import { QueryView } from '../../../components/states.tsx'
import { useEngine } from '../../../services/engine.ts'

const SideBySide = lazy(async () => ({
  default: (await import('../../changes/side-by-side.tsx')).SideBySide,
}))

const PARTS = { arguments: 'Arguments', result: 'Result' } as const

function textOf(call: CallDetail, part: keyof typeof PARTS): string {
  const json = call[`${part}_json`]
  if (json !== null) return revealed(layOut(json))
  return revealed((part === 'result' && call.error) || missingPayload(call, part))
}

function Differences({ earlier, later }: Record<'earlier' | 'later', CallDetail>): ReactNode {
  return (['arguments', 'result'] as const).map((part) => {
    const [before, after] = [textOf(earlier, part), textOf(later, part)]
    const isWhole = [earlier, later].every(
      (it) => it[`${part}_json`] !== null && !it[`${part}_cut`],
    )
    const label = PARTS[part]
    return before === after && isWhole ? (
      <Text key={part} c="dimmed">
        {label}: the same.
      </Text>
    ) : (
      <SideBySide
        key={part}
        before={before}
        after={after}
        titles={[`${label}, earlier`, `${label}, later`]}
      />
    )
  })
}

interface CompareProps {
  ids: [earlier: string, later: string]
  onClose: () => void
}

/** Two runs as they were recorded, so that both are masked and cut alike. */
export function Compare({ ids, onClose }: CompareProps): ReactNode {
  const first = useEngine('calls.get', { id: ids[0] }, ['calls'])
  const second = useEngine('calls.get', { id: ids[1] }, ['calls'])
  return (
    <Modal opened size={1000} title="Compare runs" onClose={onClose}>
      <Stack gap="md">
        <QueryView query={first}>
          {(earlier) => (
            <QueryView query={second}>
              {(later) => (
                <Suspense>
                  <Differences earlier={earlier} later={later} />
                </Suspense>
              )}
            </QueryView>
          )}
        </QueryView>
      </Stack>
    </Modal>
  )
}
