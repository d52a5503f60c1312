import { Button, Group, Stack, Text } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import type { JoinedClient, WrittenClient } from '../../../shared/contract/join.ts'
import { TEAM_FAULTS } from '../../../shared/words/join.ts'
import { BoxList } from '../../components/box-list.tsx'
import { askFirst } from '../../components/confirm.ts'
import { Page, PageBody, Section } from '../../components/page.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { InviteForm } from './invite-form.tsx'
import { JoinedState, useJoined } from './joined.tsx'
import { Written } from './written.tsx'

interface RowProps {
  joined: JoinedClient
  onChange: (written: WrittenClient[]) => void
}

function JoinedRow({ joined, onChange }: RowProps): ReactNode {
  const { client, client_name: name, url, entries, fault } = joined
  const update = useAction('join.update', { onSuccess: ({ clients }) => onChange(clients) })
  const undo = useAction('join.undo', { onSuccess: () => onChange([]) })
  const advice = fault && TEAM_FAULTS[fault.code]
  const takeOut = (): void =>
    askFirst({
      title: `Take the team’s entries out of ${name}?`,
      body: 'Its own entries stay. To get these back you need a new invite.',
      action: 'Take out',
      onConfirm: () => undo.mutate({ client, url }),
    })
  return (
    <Group component="li" wrap="nowrap" gap="xs">
      <div style={{ flex: 1, minWidth: 0, overflowWrap: 'anywhere' }}>
        <Group gap="xs">
          <Text fw={600}>{name}</Text>
          <JoinedState joined={joined} />
        </Group>
        <Text size="xs" c="dimmed">
          <Untrusted text={`${url} · ${entries.join(', ')}`} />
        </Text>
        {fault && <Untrusted text={`${fault.message} ${advice?.next ?? ''}`} block />}
      </div>
      {advice?.updates && (
        <Button
          loading={update.isPending}
          aria-label={`Update ${name}`}
          onClick={() => update.mutate({ client, url })}
        >
          Update
        </Button>
      )}
      <Button variant="default" aria-label={`Take out of ${name}`} onClick={takeOut}>
        Take out
      </Button>
    </Group>
  )
}

export function JoinScreen(): ReactNode {
  const query = useJoined()
  const [written, setWritten] = useState<WrittenClient[]>([])
  const joined = query.data?.joined ?? []
  function onChange(clients: WrittenClient[]): void {
    setWritten(clients)
    void query.refetch()
  }
  return (
    <Page title="Join a team" parent={{ title: 'Set up a client', to: '/clients' }}>
      <PageBody narrow>
        {written.length > 0 && (
          <Stack gap="sm">
            {written.map((one) => (
              <Written key={`${one.client} ${one.entries[0]}`} written={one} />
            ))}
          </Stack>
        )}
        {joined.length > 0 && (
          <Section title="Clients in a team">
            <BoxList label="Clients in a team">
              {joined.map((one) => (
                <JoinedRow
                  key={`${one.client} ${one.entries[0]}`}
                  joined={one}
                  onChange={onChange}
                />
              ))}
            </BoxList>
          </Section>
        )}
        <Section
          title="Use a team’s servers"
          description="They run on the team’s machine, which records the Calls. An invite from its admin works once, within a day."
        >
          <InviteForm onJoined={({ clients }) => onChange(clients)} />
        </Section>
      </PageBody>
    </Page>
  )
}
