import { Checkbox, Group, PasswordInput, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { ImportedConnection } from '../../../shared/contract/clients.ts'
import { commandLine } from '../../../shared/text.ts'
import { Tag, type Tone } from '../../components/badges.tsx'
import { TextLink } from '../../components/link.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { canImport } from './preview.ts'

const STATUS: Record<ImportedConnection['status'], [Tone, string]> = {
  new: ['blue', 'New'],
  exists: ['gray', 'Already here'],
  update: ['blue', 'New secret'],
  needs_input: ['yellow', 'Needs input'],
  unsupported: ['red', 'Unsupported'],
}

const WAITS_FOR_CLIENT: [Tone, string] = ['blue', 'Needs its client']

const SAVED: Partial<typeof STATUS> = { new: ['green', 'Imported'], update: ['green', 'Updated'] }

/** Absent once the import has run. */
export interface Choice {
  chosen: boolean
  answers: Record<string, string>
  onChoose: (chosen: boolean) => void
  onAnswer: (variable: string, value: string) => void
}

function Heading({ connection }: { connection: ImportedConnection }): ReactNode {
  const { name, status, imported, enabled, clients, source_id } = connection
  const usual = connection.waits_for_client ? WAITS_FOR_CLIENT : STATUS[status]
  const [tone, label] = (imported && SAVED[status]) || usual
  const title = <Untrusted text={name} />
  return (
    <Group gap="xs">
      <Text fw={600}>
        {source_id ? <TextLink to={`/sources/${source_id}`}>{title}</TextLink> : title}
      </Text>
      <Tag tone={tone}>{label}</Tag>
      {!enabled && <Tag tone="gray">Disabled</Tag>}
      <Text size="xs" c="dimmed" ml="auto">
        {clients.join(', ')}
      </Text>
    </Group>
  )
}

/** All that would run, uncut: this is what the user agrees to. */
function Address({ connection }: { connection: ImportedConnection }): ReactNode {
  const { url, command, args = [], env = {}, cwd } = connection
  const address = url ?? (command && commandLine(command, args))
  const setting = Object.entries(env).map(([key, value]) => commandLine(`${key}=${value}`, []))
  const surroundings = [...setting, ...(cwd ? [`in ${cwd}`] : [])].join('\n')
  return (
    <>
      {address && <Untrusted text={address} mono block />}
      {surroundings && (
        <Text component="div" c="dimmed">
          <Untrusted text={surroundings} mono block />
        </Text>
      )}
    </>
  )
}

export function ServerRow({
  connection,
  choice,
}: {
  connection: ImportedConnection
  choice?: Choice
}): ReactNode {
  const { name, inputs, status } = connection
  const asked = choice?.chosen ? inputs : []
  const problems = connection.problems.filter(
    (text) => !asked.some(({ label }) => text.includes(label)),
  )
  return (
    <Group component="li" gap="sm" align="start" wrap="nowrap">
      {choice && (
        <Checkbox
          mt={2}
          aria-label={`Import ${name}`}
          disabled={!canImport(connection)}
          checked={choice.chosen}
          onChange={(event) => choice.onChoose(event.currentTarget.checked)}
        />
      )}
      <Stack gap={3} flex={1} miw={0}>
        <Heading connection={connection} />
        <Address connection={connection} />
        {problems.length > 0 && (
          <Text component="div" size="xs" c={status === 'needs_input' ? 'yellow' : 'dimmed'}>
            <Untrusted text={problems.join('\n')} block />
          </Text>
        )}
        {asked.map(({ variable, label }) => (
          <PasswordInput
            key={variable}
            mt={4}
            maw={360}
            size="xs"
            autoComplete="off"
            label={<Untrusted text={label} />}
            placeholder="Enter it now, or later in its settings"
            value={choice?.answers[variable] ?? ''}
            onChange={(event) => choice?.onAnswer(variable, event.currentTarget.value)}
          />
        ))}
      </Stack>
    </Group>
  )
}
