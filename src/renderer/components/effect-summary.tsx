import { Group, List, Stack, Text } from '@mantine/core'
import {
  type Icon,
  IconEye,
  IconHelp,
  IconPencil,
  IconFilePlus,
  IconSend,
  IconTerminal2,
  IconTrash,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Effect } from '../../shared/contract/effect.ts'
import { Untrusted } from './untrusted.tsx'

const ACTIONS: Record<Effect['action'], { label: string; icon: Icon }> = {
  read: { label: 'Read', icon: IconEye },
  create: { label: 'Create', icon: IconFilePlus },
  update: { label: 'Update', icon: IconPencil },
  delete: { label: 'Delete', icon: IconTrash },
  execute: { label: 'Execute', icon: IconTerminal2 },
  send: { label: 'Send', icon: IconSend },
  unknown: { label: 'Unknown', icon: IconHelp },
}

/** The action alone, for a toolbar or a row. */
export function EffectLabel({ effect }: { effect: Effect }): ReactNode {
  const { label, icon: ActionIcon } = ACTIONS[effect.action]
  const color = effect.destructive ? 'var(--mantine-color-red-text)' : undefined
  return (
    <Group component="span" gap={5} wrap="nowrap" c={color} fw={500}>
      <ActionIcon size={15} aria-hidden />
      {effect.destructive && effect.action !== 'delete' ? `${label}, destructive` : label}
    </Group>
  )
}

/** An Effect estimate with its evidence. */
export function EffectSummary({ effect }: { effect: Effect }): ReactNode {
  const { reach, reversible, confidence, evidence } = effect
  const facts = [
    reach === 'unknown' ? 'reach unknown' : reach,
    reversible === null ? 'may not be reversible' : reversible ? 'reversible' : 'not reversible',
  ]
  return (
    <Stack gap={6} fz="sm">
      <Group gap={6}>
        <EffectLabel effect={effect} />
        <span>· {facts.join(' · ')}</span>
      </Group>
      {evidence.length > 0 && (
        <List size="sm" spacing={2} style={{ overflowWrap: 'anywhere' }}>
          {evidence.map(({ text }, at) => (
            <List.Item key={at}>
              <Untrusted text={text} />
            </List.Item>
          ))}
        </List>
      )}
      <Text size="xs" c="dimmed">
        An estimate with {confidence} confidence, from the definition and the arguments. The Tool
        may do something else.
      </Text>
    </Stack>
  )
}
