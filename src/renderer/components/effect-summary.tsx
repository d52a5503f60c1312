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
import { effectLabel } from '../../shared/words/effects.ts'
import { Untrusted } from './untrusted.tsx'

const ICONS: Record<Effect['action'], Icon> = {
  read: IconEye,
  create: IconFilePlus,
  update: IconPencil,
  delete: IconTrash,
  execute: IconTerminal2,
  send: IconSend,
  unknown: IconHelp,
}

/** The action alone, for a toolbar or a row. */
export function EffectLabel({ effect }: { effect: Effect }): ReactNode {
  const ActionIcon = ICONS[effect.action]
  const color = effect.destructive ? 'var(--mantine-color-red-text)' : undefined
  return (
    <Group component="span" gap={5} wrap="nowrap" c={color} fw={500}>
      <ActionIcon size={15} aria-hidden />
      {effectLabel(effect)}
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
