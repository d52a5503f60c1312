import { Button, Group, Stack, Table, Text, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { counted } from '../../../shared/text.ts'
import { askBeforeCutting } from '../../components/ask-before-cutting.tsx'
import { SourceState } from '../../components/badges.tsx'
import { askFirst } from '../../components/confirm.ts'
import { TextLink } from '../../components/link.tsx'
import { Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import { useSources } from '../../services/reads.ts'
import { useServices } from '../../services/services.ts'
import { AddDialog, SubmitRow } from './add-dialog.tsx'
import { showHostToken } from './host-token.tsx'

function NewHost({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName, discard] = useDraft('new Tool Host', '')
  const add = useAction('hosts.add', {
    inlineError: true,
    onSuccess({ token }, input) {
      discard()
      showHostToken(input.name, token)
    },
  })
  return (
    <Stack
      component="form"
      onSubmit={(event) => {
        event.preventDefault()
        add.mutate({ name }, { onSuccess: onClose })
      }}
    >
      <TextInput
        label="Name"
        placeholder="Orders"
        data-autofocus
        value={name}
        error={add.error?.message}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <SubmitRow
        action="Add"
        busy={add.isPending}
        onCancel={() => {
          discard()
          onClose()
        }}
      />
    </Stack>
  )
}

function HostActions({
  host: { source_id: source, source_name: name },
}: {
  host: Source
}): ReactNode {
  const rotate = useAction('hosts.rotate', { onSuccess: ({ token }) => showHostToken(name, token) })
  const remove = useAction('sources.remove')
  const { invoke } = useServices()
  const askToRotate = (): void =>
    askFirst({
      title: `Rotate the token of ${name}?`,
      body: 'The old token stops working at once, and a running host is cut off until it has the new one.',
      action: 'Rotate',
      onConfirm: () => rotate.mutate({ source }),
    })
  const askToDelete = (): void =>
    void askBeforeCutting(invoke, {
      source,
      title: `Delete ${name}?`,
      body: 'Its token stops working at once. Its Tools, assignments and Calls stay visible.',
      action: 'Delete',
      onConfirm: () => remove.mutate({ source }),
    })
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      <Button variant="subtle" color="gray" onClick={askToRotate}>
        Rotate token
      </Button>
      <Button variant="subtle" color="red" onClick={askToDelete}>
        Delete
      </Button>
    </Group>
  )
}

function HostList({ hosts }: { hosts: Source[] }): ReactNode {
  if (hosts.length === 0)
    return (
      <Text c="dimmed" size="sm">
        No Tool Hosts yet.
      </Text>
    )
  return (
    <Table aria-label="Tool Hosts" withTableBorder layout="fixed">
      <Table.Tbody>
        {hosts.map((host) => (
          <Table.Tr key={host.source_id}>
            <Table.Td style={{ overflowWrap: 'anywhere' }}>
              <TextLink to={`/sources/${host.source_id}`}>
                <Untrusted text={host.source_name} />
              </TextLink>
            </Table.Td>
            <Table.Td w={190}>
              <SourceState source={host} />
            </Table.Td>
            <Table.Td w={90} c="dimmed">
              {counted(host.retained_tool_count, 'Tool')}
            </Table.Td>
            <Table.Td w={200}>
              <HostActions host={host} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  )
}

export function HostsPanel(): ReactNode {
  return (
    <Section
      title="Tool Hosts"
      description="Programs of your own that publish functions as Tools, through toolwatch/sdk."
      actions={
        <AddDialog id="host" title="Add a Tool Host">
          {(close) => <NewHost onClose={close} />}
        </AddDialog>
      }
    >
      <QueryView query={useSources()}>
        {({ sources }) => (
          <HostList
            hosts={sources.filter((source) => source.source_kind === 'sdk' && !source.deleted)}
          />
        )}
      </QueryView>
    </Section>
  )
}
