import { Combobox, Group, Text, TextInput, useCombobox } from '@mantine/core'
import { IconSearch } from '@tabler/icons-react'
import { useEffect, useState } from 'react'
import type { ReactNode } from 'react'
import { Untrusted } from '../components/untrusted.tsx'
import { usePaletteEntries } from './palette-entries.ts'
import { navigate } from './route.ts'
import { useServices } from './services.ts'
import { showError } from './toast.ts'

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const { invoke } = useServices()
  const [query, setQuery] = useState('')
  const entries = usePaletteEntries(query)
  const combobox = useCombobox({ opened: true })
  const { selectFirstOption } = combobox
  useEffect(() => void selectFirstOption(), [selectFirstOption, query, entries.length])

  function choose(index: string): void {
    const run = entries[Number(index)]?.run
    onClose()
    if (typeof run === 'string') navigate(run)
    else run?.(invoke).catch(showError)
  }

  return (
    <Combobox store={combobox} onOptionSubmit={choose}>
      <Combobox.EventsTarget withExpandedAttribute>
        <TextInput
          data-autofocus
          aria-label="Search"
          placeholder="Jump to a Source, Tool, Agent or action"
          variant="unstyled"
          size="lg"
          leftSection={<IconSearch size={17} />}
          style={{ borderBottom: '1px solid var(--border)' }}
          value={query}
          onChange={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Escape' && onClose()}
        />
      </Combobox.EventsTarget>
      <Combobox.Options
        aria-label="Results"
        p={6}
        mah="min(400px, 60vh)"
        style={{ overflowY: 'auto' }}
      >
        {entries.map(({ label, hint, icon: Icon }, index) => (
          <Combobox.Option key={`${index}:${label}`} value={String(index)} px={10} py={7}>
            <Group gap={10} wrap="nowrap">
              <Icon size={16} />
              <Text span truncate flex={1}>
                <Untrusted text={label} />
              </Text>
              <Text span truncate size="xs" maw="45%" opacity={0.85}>
                {hint}
              </Text>
            </Group>
          </Combobox.Option>
        ))}
      </Combobox.Options>
      {entries.length === 0 && (
        <Text c="dimmed" ta="center" pt="sm" pb="lg" role="status">
          Nothing matches.
        </Text>
      )}
    </Combobox>
  )
}
