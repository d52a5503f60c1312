import { Group, List, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { ApplyResult, Change } from '../../../shared/contract/apply.ts'
import { CHANGE_ACTION, CHANGE_KIND, oneLine, targetLines } from '../../../shared/words/apply.ts'
import { Tag, type Tone } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Untrusted } from '../../components/untrusted.tsx'

/** In the order of the list, so that no removal is buried under many additions. */
const ACTIONS: Record<Change['action'], [tone: Tone, done: string]> = {
  remove: ['red', 'Removed'],
  update: ['blue', 'Changed'],
  add: ['green', 'Added'],
}

function ChangeRow({
  change: { action, kind, name, details, target },
  applied,
}: {
  change: Change
  applied: boolean
}): ReactNode {
  const [tone, done] = ACTIONS[action]
  const label = applied ? done : CHANGE_ACTION[action]
  const [address, ...surroundings] = target ? targetLines(target) : []
  return (
    <Stack component="li" gap={3}>
      <Group gap="xs" wrap="nowrap" align="baseline" justify="space-between">
        <Text component="div" fw={600} miw={0}>
          <Untrusted text={oneLine(name)} block />
        </Text>
        <div style={{ flex: 'none' }}>
          <Tag tone={tone}>{`${label} ${CHANGE_KIND[kind]}`}</Tag>
        </div>
      </Group>
      {address && <Untrusted text={address} mono block />}
      {surroundings.length > 0 && (
        <Text component="div" c="dimmed">
          <Untrusted text={surroundings.join('\n')} mono block />
        </Text>
      )}
      {details.length > 0 && (
        <List size="sm">
          {details.map((detail) => (
            <List.Item key={detail}>
              <Untrusted text={oneLine(detail)} block />
            </List.Item>
          ))}
        </List>
      )}
    </Stack>
  )
}

/** Every change, uncut: this is what the user agrees to. */
export function ChangeList({
  changes,
  applied,
}: Pick<ApplyResult, 'changes' | 'applied'>): ReactNode {
  const ordered = Object.keys(ACTIONS).flatMap((action) =>
    changes.filter((it) => it.action === action),
  )
  return (
    <BoxList label="Changes">
      {ordered.map((change, at) => (
        <ChangeRow key={at} change={change} applied={applied} />
      ))}
    </BoxList>
  )
}
